package dev.forebay.ingest;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;

/** The refusal of one value, which keeps its column and its reason apart for a list of rejects. */
final class RefusedCell extends ForebayException {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final String reason;

    RefusedCell(TableDefinition table, String place, String column, ForebayException cause) {
        super(
                cause.code(),
                "Table %s, %s, column '%s': %s".formatted(table.name(), place, column, cause.getMessage()),
                cause);
        this.column = column;
        reason = cause.getMessage();
    }

    String column() {
        return column;
    }

    String reason() {
        return reason;
    }
}
