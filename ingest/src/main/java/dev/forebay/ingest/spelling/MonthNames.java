package dev.forebay.ingest.spelling;

import dev.forebay.model.table.Names;
import java.time.Month;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The names of the months, whole and short, in languages that give no name to two different months. */
final class MonthNames {
    private static final Map<String, Integer> NUMBERS = new HashMap<>(Map.of("sept", 9, "mrz", 3, "mär", 3));

    static {
        for (String language : List.of("en", "de", "fr", "es", "it", "nl", "pt")) {
            for (Month month : Month.values()) {
                for (TextStyle style : List.of(TextStyle.FULL, TextStyle.SHORT)) {
                    String name = month.getDisplayName(style, Locale.forLanguageTag(language));
                    NUMBERS.putIfAbsent(Names.fold(name).replace(".", ""), month.getValue());
                }
            }
        }
    }

    private MonthNames() {}

    /** From 1 to 12 for a name in lower case, or else 0. */
    static int number(String name) {
        return NUMBERS.getOrDefault(name, 0);
    }
}
