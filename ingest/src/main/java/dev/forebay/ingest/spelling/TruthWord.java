package dev.forebay.ingest.spelling;

import dev.forebay.model.table.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A word for true or false, as programs and the spreadsheets of several languages write it.
 *
 * @param pair the same for a word and its opposite
 */
public record TruthWord(boolean value, int pair) {
    /** The pair of true and false themselves. */
    public static final int STANDARD = 0;

    private static final List<String> PAIRS = List.of(
            "true/false",
            "yes/no",
            "y/n",
            "t/f",
            "on/off",
            "wahr/falsch",
            "ja/nein",
            "vrai/faux",
            "oui/non",
            "verdadero/vero/verdadeiro/falso",
            "waar/onwaar");
    private static final Map<String, TruthWord> WORDS = new HashMap<>();

    static {
        for (int pair = 0; pair < PAIRS.size(); pair++) {
            String[] words = PAIRS.get(pair).split("/", -1);
            for (int i = 0; i < words.length; i++) {
                WORDS.put(words[i], new TruthWord(i < words.length - 1, pair));
            }
        }
    }

    public static Optional<TruthWord> of(String text) {
        return Optional.ofNullable(WORDS.get(Names.fold(text.strip())));
    }
}
