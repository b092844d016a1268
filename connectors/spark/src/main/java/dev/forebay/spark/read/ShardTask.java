package dev.forebay.spark.read;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import dev.forebay.spark.vector.ArrowColumn;
import dev.forebay.spark.vector.SelectedColumn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Reads a range of one shard's changes, in order.
 *
 * @param asChanges with the change columns and the deletes; otherwise as rows of the table, which cannot show a delete
 */
record ShardTask(TableHandle table, ShardRange range, boolean asChanges, boolean skipsDeletes) implements ReadTask {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final UTF8String DELETE = UTF8String.fromString(ChangeColumn.DELETE);
    private static final UTF8String UPDATE_BEFORE = UTF8String.fromString(ChangeColumn.UPDATE_BEFORE);

    @Override
    public PartitionReader<ColumnarBatch> open(Configuration hadoop) {
        TableDefinition definition = table.definition();
        List<Column> columns =
                new ArrayList<>(asChanges ? definition.visibleChangeColumns() : definition.visibleColumns());
        if (!asChanges) {
            columns.add(ChangeColumn.OP.columnOf(definition));
        }
        Selection selection = new Selection(columns.stream().map(Column::name).toList(), List.of());
        return new Reader(
                table.client().plans().subscribe(definition, List.of(range), selection), SparkTypes.schemaOf(columns));
    }

    /** The last column of {@code changes} is the operation. */
    private ColumnarBatch rowsOf(ColumnarBatch changes) {
        ColumnVector[] columns = new ColumnVector[changes.numCols() - 1];
        Arrays.setAll(columns, changes::column);
        ColumnVector operations = changes.column(columns.length);
        int[] current = IntStream.range(0, changes.numRows())
                .filter(row -> !UPDATE_BEFORE.equals(operations.getUTF8String(row)))
                .toArray();
        int[] kept = Arrays.stream(current)
                .filter(row -> !DELETE.equals(operations.getUTF8String(row)))
                .toArray();
        if (kept.length < current.length && !skipsDeletes) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "A stream of table %s has met a delete, which its rows cannot show. Read %s$changes, or set the option '%s' to skip"
                            .formatted(table.name(), table.name(), ReadOptions.DELETES));
        }
        return SelectedColumn.select(new ColumnarBatch(columns, changes.numRows()), kept, kept.length);
    }

    private final class Reader implements PartitionReader<ColumnarBatch> {
        private final Subscription changes;
        private final StructType schema;
        private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0], 0);

        Reader(Subscription changes, StructType schema) {
            this.changes = changes;
            this.schema = schema;
        }

        @Override
        public boolean next() {
            for (Subscription.Poll found = changes.poll(POLL);
                    found != Subscription.Poll.END;
                    found = changes.poll(POLL)) {
                TaskContext.get().killTaskIfInterrupted();
                if (found == Subscription.Poll.BATCH) {
                    ColumnarBatch all = ArrowColumn.batchOf(changes.batch(), schema);
                    batch = asChanges ? all : rowsOf(all);
                    if (batch.numRows() > 0) {
                        return true;
                    }
                }
            }
            return false;
        }

        @Override
        public ColumnarBatch get() {
            return batch;
        }

        @Override
        public void close() {
            changes.close();
        }
    }
}
