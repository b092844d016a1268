package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Locale;

/** How the names of databases, tables and columns match, and how they are written in SQL. */
public final class Names {
    public static final int MAX_LENGTH = 255;

    private Names() {}

    /** The same for two names that match. */
    public static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Refuses the few names that no SQL text can spell. */
    public static String check(String kind, String name) {
        if (name.isEmpty() || name.indexOf('\0') >= 0 || name.length() > MAX_LENGTH) {
            throw new ForebayException(
                    ErrorCode.INVALID_DEFINITION,
                    "A %s name needs 1 to %d characters, none of them NUL: '%s'".formatted(kind, MAX_LENGTH, name));
        }
        return name;
    }
}
