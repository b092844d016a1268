package dev.forebay.sources.database;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * All about a table that its mirror's rows depend on. It is kept with the table's state.
 *
 * @param columns their signatures, in the order in which they became known
 */
record Stamp(String identity, List<String> columns, List<String> storage, String columnEdits) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What has become of a table. */
    enum Change {
        NONE,
        /** It has new columns, which are NULL in every row that the log has not touched since. */
        GROWN,
        /** Only a copy can tell its rows. */
        OTHER
    }

    static Optional<Stamp> parse(String text) {
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(JSON.readValue(text, Stamp.class));
        } catch (JsonProcessingException unreadable) {
            return Optional.empty();
        }
    }

    String spell() {
        return JSON.valueToTree(this).toString();
    }

    Change changeTo(Stamp now, TableShape shape) {
        boolean isPartitioned = shape.logging().isPartitioned();
        // A partition that is dropped or emptied leaves nothing in the log.
        if (!identity.equals(now.identity)
                || !now.columns.containsAll(columns)
                || (isPartitioned && (!now.storage.containsAll(storage) || hasNewRewritten(now)))) {
            return Change.OTHER;
        }
        // A statement that alters a column and writes the rows anew can give them any values.
        if (!now.storage.containsAll(storage) && !columnEdits.equals(now.columnEdits)) {
            return Change.OTHER;
        } else if (columns.size() == now.columns.size()) {
            return Change.NONE;
        }
        boolean mayBeFilled = shape.columns().stream()
                .filter(column -> now.columns.contains(signatureOf(column)) && !columns.contains(signatureOf(column)))
                .anyMatch(SourceColumn::mayBeFilled);
        return mayBeFilled ? Change.OTHER : Change.GROWN;
    }

    /** A partition that came and was emptied between two looks. */
    private boolean hasNewRewritten(Stamp now) {
        Set<String> known = Set.copyOf(storage);
        return now.storage.stream()
                .anyMatch(part -> part.endsWith(TableShape.Logging.REWRITTEN) && !known.contains(part));
    }

    static String signatureOf(SourceColumn column) {
        return column.name() + " " + column.signature();
    }
}
