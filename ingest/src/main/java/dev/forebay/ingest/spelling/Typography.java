package dev.forebay.ingest.spelling;

/** Puts ASCII for the characters that locales and word processors use in numbers and dates. */
final class Typography {
    private static final int FULL_WIDTH_SHIFT = '\uff10' - '0';

    private Typography() {}

    /** Unicode's own compatibility forms would go too far: they turn 5² into 52. */
    static String plain(String text) {
        char[] plain = text.toCharArray();
        for (int i = 0; i < plain.length; i++) {
            char given = plain[i];
            plain[i] = switch (given) {
                case '\u00a0', '\u2007', '\u2009', '\u202f', '\u3000' -> ' ';
                case '\u2212', '\u2013' -> '-';
                case '\u2019' -> '\'';
                default -> given >= '\uff0b' && given <= '\uff1a' ? (char) (given - FULL_WIDTH_SHIFT) : given;
            };
        }
        return new String(plain).strip();
    }
}
