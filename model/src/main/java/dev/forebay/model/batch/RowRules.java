package dev.forebay.model.batch;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a table asks of each row that is written to it. Nothing that passes can fail a flush. */
public final class RowRules {
    private RowRules() {}

    /**
     * @param columns the table's columns, then the delete flag
     * @param rowsBefore how many rows of the same write came earlier, for the row numbers in errors
     */
    public static void check(TableDefinition table, ColumnView[] columns, long rowsBefore, long maxRowBytes) {
        ColumnView deleted = columns[table.columns().size()];
        if (bytesOf(columns, 0, deleted.rows()) > maxRowBytes) {
            checkRowSizes(table, columns, rowsBefore, maxRowBytes);
        }
        if (deleted.nulls() > 0) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "The delete flag of a write cannot be NULL");
        }
        checkValues(table, columns, rowsBefore, false);
    }

    /** The rest of {@link #check}, once the generated columns are computed. Until then they may be NULL. */
    public static void checkGenerated(TableDefinition table, ColumnView[] columns, long rowsBefore, long maxRowBytes) {
        if (bytesOf(columns, 0, columns[0].rows()) > maxRowBytes) {
            checkRowSizes(table, columns, rowsBefore, maxRowBytes);
        }
        checkValues(table, columns, rowsBefore, true);
    }

    private static void checkValues(TableDefinition table, ColumnView[] columns, long rowsBefore, boolean computed) {
        ColumnView deleted = columns[table.columns().size()];
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            if (computed && !column.isGenerated()) {
                continue;
            }
            ValueChecks.Misfit misfit =
                    column.isGenerated() == computed ? missingValue(table, column, columns[i], deleted) : null;
            misfit = misfit != null
                    ? misfit
                    : ValueChecks.firstMisfit(columns[i], column.type(), Rows.range(0, deleted.rows()));
            if (misfit != null) {
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        "Table %s, row %d, column '%s': %s"
                                .formatted(
                                        table.name(), rowsBefore + misfit.row() + 1, column.name(), misfit.reason()));
            }
        }
    }

    /** For a write that does not look up the rows that it deletes. */
    public static void checkDeletesHaveOrdering(TableDefinition table, ColumnView[] columns) {
        table.orderingColumn()
                .filter(column -> !table.isResolved())
                .filter(column -> columns[table.indexOf(column)].nulls() > 0)
                .ifPresent(column -> {
                    throw new ForebayException(
                            ErrorCode.UNSUPPORTED,
                            "In a direct write, a delete from table %s needs a value for its ordering column '%s'"
                                    .formatted(table.name(), column.name()));
                });
    }

    /** The size of some rows' values. */
    public static long bytesOf(ColumnView[] columns, int from, int to) {
        long bytes = 0;
        for (ColumnView column : columns) {
            bytes += column.valueBytes(from, to);
        }
        return bytes;
    }

    private static ValueChecks.@Nullable Misfit missingValue(
            TableDefinition table, Column column, ColumnView values, ColumnView deleted) {
        if (column.nullable() || values.nulls() == 0) {
            return null;
        }
        boolean inKey = table.primaryKey().contains(column);
        for (int row = 0; row < values.rows(); row++) {
            if (values.isNull(row) && (inKey || !deleted.getBoolean(row))) {
                boolean orders = table.orderingColumn().equals(Optional.of(column));
                String role = orders ? "it is the ordering column" : "it is NOT NULL";
                String cause = column.expression() == null
                        ? "the value is missing or NULL"
                        : column.expression().sql() + " is NULL";
                return new ValueChecks.Misfit(row, cause + ", and " + (inKey ? "it is part of the key" : role));
            }
        }
        return null;
    }

    /** A merge holds several copies of a row at once, so one near the size of memory could never be compacted. */
    private static void checkRowSizes(TableDefinition table, ColumnView[] columns, long rowsBefore, long maxRowBytes) {
        for (int row = 0; row < columns[0].rows(); row++) {
            long bytes = bytesOf(columns, row, row + 1);
            if (bytes > maxRowBytes) {
                throw new ForebayException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "Table %s, row %d: it has %d bytes, and the limit with this much --memory is %d"
                                .formatted(table.name(), rowsBefore + row + 1, bytes, maxRowBytes));
            }
        }
    }
}
