package dev.forebay.model.value;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;

/** A {@link KeyPrefix} as people write it. */
public final class PrefixText {
    private PrefixText() {}

    /**
     * @param prefix for a key of one column the text with which it begins, and for a key of several a JSON array of its
     *     first values. Empty for every row.
     * @param startsWith the text with which the column after those values begins
     */
    public static KeyPrefix parse(
            TableDefinition table, String prefix, Optional<String> startsWith, Optional<String> after, int limit) {
        boolean isText = KeyText.columnsOf(table).size() == 1;
        if (isText && !prefix.isEmpty() && startsWith.isPresent()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The key of table %s has one column, so no other can follow its prefix".formatted(table.name()));
        }
        return KeyText.typed(
                table,
                new KeyPrefix(
                        isText || prefix.isEmpty() ? List.of() : KeyText.parseStart(table, prefix),
                        isText && !prefix.isEmpty() ? Optional.of(prefix) : startsWith,
                        after.map(key -> KeyText.parse(table, key)),
                        limit));
    }
}
