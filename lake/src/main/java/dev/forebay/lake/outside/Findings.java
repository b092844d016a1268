package dev.forebay.lake.outside;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** What was wrong with one outside commit. It quotes no value of a row, since a purge could not erase that. */
final class Findings {
    private static final int MOST_SENTENCES = 10;

    private final Map<String, Long> rowsBySentence = new LinkedHashMap<>();
    private boolean hasMore;

    void add(String sentence) {
        add(sentence, 0);
    }

    void add(String sentence, long rows) {
        if (rowsBySentence.size() < MOST_SENTENCES || rowsBySentence.containsKey(sentence)) {
            rowsBySentence.merge(sentence, rows, Long::sum);
        } else {
            hasMore = true;
        }
    }

    boolean isEmpty() {
        return rowsBySentence.isEmpty();
    }

    String describe() {
        StringJoiner text = new StringJoiner(" ");
        rowsBySentence.forEach((sentence, rows) ->
                text.add(sentence + (rows == 0 ? "." : " (%d %s).".formatted(rows, rows == 1 ? "row" : "rows"))));
        return text + (hasMore ? " There is more of the kind." : "");
    }
}
