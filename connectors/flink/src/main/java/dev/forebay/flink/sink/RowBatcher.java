package dev.forebay.flink.sink;

import dev.forebay.flink.rows.WriteBatch;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Takes a subtask's rows at its share of the rate limit, and passes them on in batches. */
final class RowBatcher implements AutoCloseable {
    private static final int FULL_BYTES = 1 << 20;

    private final SinkSpec spec;
    private final WriteBatch batch;
    private final Consumer<VectorSchemaRoot> target;
    private final Runnable pace;
    private final Counter rowsSent;
    private boolean takesUpdates;

    RowBatcher(SinkSpec spec, WriterInitContext context, BufferAllocator allocator, Consumer<VectorSchemaRoot> target) {
        this.spec = spec;
        this.target = target;
        batch = new WriteBatch(spec.table(), spec.rowType(), spec.written(), allocator);
        pace = spec.rateLimit().pace(context.getTaskInfo().getNumberOfParallelSubtasks());
        rowsSent = context.metricGroup().getNumRecordsSendCounter();
    }

    void add(RowData row) {
        if (!takesUpdates && row.getRowKind() != RowKind.INSERT) {
            // The sink of a compiled plan has not been told what its input is.
            spec.checkTakesUpdates();
            takesUpdates = true;
        }
        pace.run();
        batch.add(row);
        if (batch.bytes() >= FULL_BYTES) {
            send();
        }
    }

    /** Passes on the rows that wait, if any do. */
    void send() {
        if (batch.rows() > 0) {
            rowsSent.inc(batch.rows());
            batch.drainTo(target);
        }
    }

    @Override
    public void close() {
        batch.close();
    }
}
