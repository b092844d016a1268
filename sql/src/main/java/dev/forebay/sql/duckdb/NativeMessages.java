package dev.forebay.sql.duckdb;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * Mends the text of an exception that native code threw. JNI takes its UTF-8 for Java's modified UTF-8, so a character
 * of four bytes arrives as four Latin-1 characters, and for each such character three are lost from the end.
 */
final class NativeMessages {
    private static final Pattern GARBLED = Pattern.compile("[\\xF0-\\xF4][\\x80-\\xBF]{3}");
    /** A lone first byte is a letter too, so only that of the emoji, which hardly ends a message, counts as one. */
    private static final Pattern SEVERED = Pattern.compile("(?:\\xF0|[\\xF0-\\xF4][\\x80-\\xBF]{1,2})\\z");

    private static final String QUOTED_SQL = "\n\nLINE ";

    private NativeMessages() {}

    /** The message without the SQL that DuckDB quotes after it. If its end was lost, it ends in an ellipsis. */
    static String mend(String message) {
        String mended = GARBLED.matcher(message)
                .replaceAll(bytes ->
                        new String(bytes.group().getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8));
        int quotedSql = mended.indexOf(QUOTED_SQL);
        if (quotedSql >= 0) {
            return mended.substring(0, quotedSql);
        }
        mended = SEVERED.matcher(mended).replaceFirst("");
        return mended.equals(message) ? message : mended + "…";
    }
}
