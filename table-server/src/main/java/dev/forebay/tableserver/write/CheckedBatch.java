package dev.forebay.tableserver.write;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.resolve.ColumnMerge;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A batch that keeps every rule of its table. It is valid while the batch that it was made from is unchanged.
 *
 * @param columns in the layout of a write
 * @param openDeletes the deletes that lack an ordering value on a table that has an ordering column, and is not resolved
 */
record CheckedBatch(TableDefinition table, List<Layout> layouts, ColumnView[] columns, int rows, Rows openDeletes) {
    private static final Rows NONE = Rows.range(0, 0);

    /** {@code rowsBefore} says how many rows of the same write came earlier, for the row numbers in errors. */
    static CheckedBatch of(
            HostedTable hosted, TableDefinition table, VectorSchemaRoot batch, long rowsBefore, long maxRowBytes) {
        return ofWholeRows(hosted, table, batch, rowsBefore, maxRowBytes).checkStreams(rowsBefore);
    }

    CheckedBatch checkStreams(long rowsBefore) {
        if (table.isWide()) {
            ColumnMerge.checkStreams(table, columns, rowsBefore);
        }
        return this;
    }

    /** Of rows that replace others, even in a wide table. */
    static CheckedBatch ofWholeRows(
            HostedTable hosted, TableDefinition table, VectorSchemaRoot batch, long rowsBefore, long maxRowBytes) {
        checkShape(table, hosted.schemas().schema(table.schemaVersion()), batch);
        ColumnView[] columns = ColumnView.of(batch.getFieldVectors());
        if (!table.isKeyed()) {
            refuseDeletes(table, columns, rowsBefore);
        }
        RowRules.check(table, columns, rowsBefore, maxRowBytes);
        return trusted(hosted, table, columns);
    }

    static void refuseDeletes(TableDefinition table, ColumnView[] columns, long rowsBefore) {
        ColumnView deleted = columns[columns.length - 1];
        Rows deletes = Rows.range(0, deleted.rows()).filter(row -> !deleted.isNull(row) && deleted.getBoolean(row));
        if (deletes.count() > 0) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Table %s, row %d: a delete needs a table with a PRIMARY KEY"
                            .formatted(table.name(), rowsBefore + deletes.get(0) + 1));
        }
    }

    /** Of rows that need no checks. Columns after those of a write are left out. */
    static CheckedBatch trusted(HostedTable hosted, TableDefinition table, ColumnView[] given) {
        ColumnView[] columns = Arrays.copyOf(given, table.columns().size() + (table.isResolved() ? 2 : 1));
        Rows all = Rows.range(0, columns[0].rows());
        Rows openDeletes = table.orderingColumn()
                .filter(column -> !table.isResolved())
                .map(column -> columns[table.indexOf(column)])
                .filter(ordering -> ordering.nulls() > 0)
                .map(ordering -> all.filter(ordering::isNull))
                .orElse(NONE);
        return new CheckedBatch(
                table, hosted.schemas().layouts(table.schemaVersion()), columns, all.count(), openDeletes);
    }

    /** The batch is read by raw address from here on, so it must be exactly what the table's layout says. */
    private static void checkShape(TableDefinition table, Schema expected, VectorSchemaRoot batch) {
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
