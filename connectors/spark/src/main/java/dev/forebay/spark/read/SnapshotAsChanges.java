package dev.forebay.spark.read;

import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import dev.forebay.spark.vector.Constants;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A snapshot's rows at the head of a stream of changes: every change column but the operation is NULL. */
record SnapshotAsChanges(ReadTask rows, TableHandle table) implements ReadTask {
    @Override
    public PartitionReader<ColumnarBatch> open(Configuration hadoop) {
        TableDefinition definition = table.definition();
        String operation = definition.isKeyed() && !definition.options().hasFullChangelog()
                ? ChangeColumn.UPSERT
                : ChangeColumn.INSERT;
        List<ColumnVector> added = Arrays.stream(ChangeColumn.values())
                .map(column -> column == ChangeColumn.OP
                        ? Constants.text(operation)
                        : Constants.nulls(
                                SparkTypes.of(column.columnOf(definition).type())))
                .toList();
        PartitionReader<ColumnarBatch> reader = rows.open(hadoop);
        return new PartitionReader<>() {
            @Override
            public boolean next() throws IOException {
                return reader.next();
            }

            @Override
            public ColumnarBatch get() {
                ColumnarBatch batch = reader.get();
                Stream<ColumnVector> own = IntStream.range(0, batch.numCols()).mapToObj(batch::column);
                return new ColumnarBatch(
                        Stream.concat(own, added.stream()).toArray(ColumnVector[]::new), batch.numRows());
            }

            @Override
            public void close() throws IOException {
                reader.close();
            }
        };
    }
}
