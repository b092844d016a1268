package dev.forebay.cli.terminal;

import java.util.HexFormat;
import org.jline.utils.WCWidth;

/** Users' text on its way to a terminal. */
public final class DisplayText {
    private DisplayText() {}

    /** Spells out each character that could move the cursor, start an escape sequence or reorder a line. Keeps LF. */
    public static String harmless(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next == '\t') {
                shown.append("\\t");
            } else if (next == '\r') {
                shown.append("\\r");
            } else if (next != '\n' && isControl(next)) {
                shown.append("\\u").append(HexFormat.of().toHexDigits(next));
            } else {
                shown.append(next);
            }
        }
        return shown.toString();
    }

    /** The columns that one harmless line takes. */
    public static int width(String line) {
        return line.codePoints().map(WCWidth::wcwidth).sum();
    }

    private static boolean isControl(char character) {
        boolean separatorOrOverride = character >= 0x2028 && character <= 0x202E;
        boolean isolate = character >= 0x2066 && character <= 0x2069;
        return Character.isISOControl(character) || separatorOrOverride || isolate;
    }
}
