package dev.forebay.spark.write;

import dev.forebay.client.DirectWriter;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/** Gathers one task's rows in Arrow batches, and hands those to a direct writer. */
final class TaskRows implements AutoCloseable {
    /** A batch makes a block for each shard, and about 1 MiB is best for one. */
    private static final long BYTES_PER_SHARD = 1 << 20;

    private static final long MOST_BYTES = 8 << 20;

    private final TableDefinition table;
    private final DirectWriter writer;
    private final VectorSchemaRoot batch;
    private final ValueEncoder[] encoders;
    private final BitVector deletes;
    private final @Nullable VarBinaryVector marks;
    private final byte[] mark;
    private final GenericInternalRow castValue = new GenericInternalRow(1);
    private final long emptyRowBytes;
    private final long batchBytes;
    private long bytes;
    private int rows;

    /** @param written the shape of the rows that are no deletes. A wide table keeps the columns that they lack. */
    TaskRows(TableDefinition table, RowShape written, DirectWriter writer, BufferAllocator allocator) {
        this.table = table;
        this.writer = writer;
        batch = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), allocator);
        encoders = new ValueEncoder[table.columns().size()];
        Arrays.setAll(
                encoders,
                i -> ValueEncoder.of(batch.getVector(i), table.columns().get(i).type()));
        deletes = (BitVector) batch.getVector(encoders.length);
        List<Column> own = written.sources().stream()
                .map(source -> table.columns().get(source.column()))
                .toList();
        marks = table.isWide() && own.size() < encoders.length ? OmittedColumns.marksIn(table, batch) : null;
        mark = OmittedColumns.markOf(table, own);
        emptyRowBytes = table.columns().stream()
                .mapToLong(column -> ValueEncoder.emptyBytes(column.type()))
                .sum();
        batchBytes = Math.min(MOST_BYTES, BYTES_PER_SHARD * (table.isKeyed() ? table.shards() : 1));
    }

    void add(RowShape shape, InternalRow row, boolean deleted) {
        List<RowShape.Source> sources = shape.sources();
        for (int i = 0; i < sources.size(); i++) {
            put(sources.get(i), row);
        }
        if (marks != null && !deleted) {
            marks.setSafe(rows, mark);
        }
        deletes.setSafe(rows++, deleted ? 1 : 0);
        bytes += emptyRowBytes;
        if (bytes >= batchBytes) {
            send();
        }
    }

    List<StagedFile> finish() {
        send();
        return writer.finish();
    }

    @Override
    public void close() {
        batch.close();
    }

    private void put(RowShape.Source source, InternalRow row) {
        Expression cast = source.cast();
        try {
            if (cast == null) {
                bytes += encoders[source.column()].putUnlessNull(row, source.ordinal(), rows);
            } else {
                castValue.update(0, cast.eval(row));
                bytes += encoders[source.column()].putUnlessNull(castValue, 0, rows);
            }
        } catch (ForebayException misfit) {
            throw new ForebayException(
                    misfit.code(),
                    "Table %s, column '%s': %s"
                            .formatted(
                                    table.name(),
                                    table.columns().get(source.column()).name(),
                                    misfit.getMessage()),
                    misfit);
        }
    }

    private void send() {
        if (rows > 0) {
            batch.setRowCount(rows);
            writer.add(batch);
            batch.getFieldVectors().forEach(FieldVector::reset);
            rows = 0;
            bytes = 0;
        }
    }
}
