package dev.forebay.tableserver.write;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.ValueChecks;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A batch that keeps every rule of its table. It is valid while the batch that it was made from is unchanged.
 *
 * @param columns the table's columns, then the delete flag
 * @param openDeletes the deletes that lack an ordering value on a table that has an ordering column
 */
record CheckedBatch(TableDefinition table, List<Layout> layouts, ColumnView[] columns, int rows, Rows openDeletes) {
    private static final Rows NONE = Rows.range(0, 0);

    /** {@code rowsBefore} says how many rows of the same write came earlier, for the row numbers in errors. */
    static CheckedBatch of(
            HostedTable hosted, TableDefinition table, VectorSchemaRoot batch, long rowsBefore, long maxRowBytes) {
        long bytes = checkShape(table, hosted.schemas().schema(table.schemaVersion()), batch);
        ColumnView[] columns = ColumnView.of(batch.getFieldVectors());
        if (bytes > maxRowBytes) {
            checkRowSizes(table, columns, rowsBefore, maxRowBytes);
        }
        ColumnView deleted = columns[columns.length - 1];
        Rows all = Rows.range(0, batch.getRowCount());
        if (deleted.nulls() > 0) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "The delete flag of a write cannot be NULL");
        }
        Rows deletes = table.isKeyed() ? NONE : all.filter(deleted::getBoolean);
        if (deletes.count() > 0) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Table %s, row %d: a delete needs a table with a PRIMARY KEY"
                            .formatted(table.name(), rowsBefore + deletes.get(0) + 1));
        }
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            ValueChecks.Misfit misfit = missingValue(table, column, columns[i], deleted);
            misfit = misfit != null ? misfit : ValueChecks.firstMisfit(columns[i], column.type(), all);
            if (misfit != null) {
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        "Table %s, row %d, column '%s': %s"
                                .formatted(
                                        table.name(), rowsBefore + misfit.row() + 1, column.name(), misfit.reason()));
            }
        }
        return trusted(hosted, table, columns);
    }

    /** Of rows that need no checks. Columns after the delete flag are left out. */
    static CheckedBatch trusted(HostedTable hosted, TableDefinition table, ColumnView[] given) {
        ColumnView[] columns = Arrays.copyOf(given, table.columns().size() + 1);
        Rows all = Rows.range(0, columns[0].rows());
        Rows openDeletes = table.orderingColumn()
                .map(column -> columns[table.indexOf(column)])
                .filter(ordering -> ordering.nulls() > 0)
                .map(ordering -> all.filter(ordering::isNull))
                .orElse(NONE);
        return new CheckedBatch(
                table, hosted.schemas().layouts(table.schemaVersion()), columns, all.count(), openDeletes);
    }

    long valueBytes(int from, int to) {
        return Arrays.stream(columns)
                .mapToLong(column -> column.valueBytes(from, to))
                .sum();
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
                return new ValueChecks.Misfit(
                        row, "the value is missing or NULL, and " + (inKey ? "it is part of the key" : role));
            }
        }
        return null;
    }

    /** The batch is read by raw address from here on, so it must be exactly what the table's layout says. */
    private static long checkShape(TableDefinition table, Schema expected, VectorSchemaRoot batch) {
        List<FieldVector> vectors = batch.getFieldVectors();
        boolean fits = haveSameTypes(
                expected.getFields(),
                vectors.stream().map(FieldVector::getField).toList());
        long bytes = 0;
        for (FieldVector vector : vectors) {
            fits &= vector.getValueCount() == batch.getRowCount();
            bytes += vector.getBufferSize();
        }
        if (!fits) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A batch for table %s must have %s, not %s".formatted(table.name(), expected, batch.getSchema()));
        }
        if (bytes > TableWrites.MAX_BATCH_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A batch for table %s has %d bytes, and the limit is %d"
                            .formatted(table.name(), bytes, TableWrites.MAX_BATCH_BYTES));
        }
        return bytes;
    }

    /** A merge holds several copies of a row at once, so one near the size of memory could never be compacted. */
    private static void checkRowSizes(TableDefinition table, ColumnView[] columns, long rowsBefore, long maxRowBytes) {
        for (int row = 0; row < columns[0].rows(); row++) {
            long bytes = 0;
            for (ColumnView column : columns) {
                bytes += column.valueBytes(row, row + 1);
            }
            if (bytes > maxRowBytes) {
                throw new ForebayException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "Table %s, row %d: it has %d bytes, and the limit with this much --memory is %d"
                                .formatted(table.name(), rowsBefore + row + 1, bytes, maxRowBytes));
            }
        }
    }

    private static boolean haveSameTypes(List<Field> expected, List<Field> actual) {
        boolean same = expected.size() == actual.size();
        for (int i = 0; same && i < expected.size(); i++) {
            same = expected.get(i).getType().equals(actual.get(i).getType())
                    && haveSameTypes(
                            expected.get(i).getChildren(), actual.get(i).getChildren());
        }
        return same;
    }
}
