package dev.forebay.flink.sink;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Transaction;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One subtask of the exactly-once sink. It begins a transaction only when it has a batch to send. */
final class TransactionalWriter
        implements StatefulSinkWriter<RowData, WriterState>, CommittingSinkWriter<RowData, TransactionId> {
    /** The longest there is, since checkpoints may be far apart and a batch job has none. */
    private static final Duration TIMEOUT = Duration.ofHours(24);

    /** Well below the 16 GiB that a transaction may hold. */
    private static final long FULL_BYTES = 4L << 30;

    private final ForebayClient client;
    private final TableDefinition table;
    private final String name;
    private final RowBatcher rows;
    private final List<TransactionId> prepared = new ArrayList<>();
    private @Nullable Transaction open;
    private long openBytes;
    private long lastPrepared;

    private TransactionalWriter(ForebayClient client, SinkSpec spec, WriterInitContext context, String name) {
        this.client = client;
        this.name = name;
        table = spec.table().definition();
        rows = new RowBatcher(spec, context, client.allocator(), this::stage);
    }

    /** First ends what earlier attempts wrote after the restored checkpoint, since those rows come again. */
    static TransactionalWriter open(
            SinkSpec spec, WriterInitContext context, String name, Collection<WriterState> restored) {
        ForebayClient client = spec.table().connect();
        try {
            restored.forEach(state -> abortAfter(client, state));
            if (restored.stream().noneMatch(state -> state.name().equals(name))) {
                abortAfter(client, new WriterState(name, 0));
            }
            return new TransactionalWriter(client, spec, context, name);
        } catch (RuntimeException failure) {
            client.close();
            throw failure;
        }
    }

    @Override
    public void write(RowData row, Context context) {
        rows.add(row);
    }

    @Override
    public void flush(boolean endOfInput) {
        rows.send();
    }

    @Override
    public Collection<TransactionId> prepareCommit() {
        prepareOpen();
        List<TransactionId> ready = List.copyOf(prepared);
        prepared.clear();
        if (!ready.isEmpty()) {
            lastPrepared = ready.get(ready.size() - 1).number();
        }
        return ready;
    }

    @Override
    public List<WriterState> snapshotState(long checkpointId) {
        return List.of(new WriterState(name, lastPrepared));
    }

    @Override
    public void close() {
        try (client;
                rows) {
            if (open != null) {
                open.close();
            }
        }
    }

    private void stage(VectorSchemaRoot batch) {
        if (open == null) {
            open = client.beginTransaction(name, TIMEOUT);
        }
        open.write(table, batch);
        openBytes += batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        if (openBytes >= FULL_BYTES) {
            prepareOpen();
        }
    }

    private void prepareOpen() {
        if (open != null) {
            prepared.add(TransactionId.parse(open.prepare()));
            open = null;
            openBytes = 0;
        }
    }

    private static void abortAfter(ForebayClient client, WriterState state) {
        // Taking the name over fences a writer that is still alive, and aborts its open transaction.
        client.beginTransaction(state.name()).abort();
        for (String id : client.preparedTransactions(state.name())) {
            if (TransactionId.parse(id).number() > state.lastPrepared()) {
                client.abortTransaction(id);
            }
        }
    }
}
