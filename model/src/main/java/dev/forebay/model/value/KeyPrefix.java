package dev.forebay.model.value;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import java.util.Optional;

/**
 * Asks for the rows whose keys begin alike, in key order. Values are of any classes that {@code Values.coerce} takes.
 *
 * @param values for the key's first columns; none for every row
 * @param text with which the next column, a VARCHAR, begins
 * @param after the whole key of the last row of the page before
 */
public record KeyPrefix(List<Object> values, Optional<String> text, Optional<List<Object>> after, int limit) {
    public static final int MAX_LIMIT = 10_000;

    public KeyPrefix {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A look-up by prefix gives 1 to %d rows at a time, not %d".formatted(MAX_LIMIT, limit));
        }
    }

    public static KeyPrefix of(List<Object> values, int limit) {
        return new KeyPrefix(values, Optional.empty(), Optional.empty(), limit);
    }
}
