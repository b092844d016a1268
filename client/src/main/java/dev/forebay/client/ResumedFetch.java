package dev.forebay.client;

import dev.forebay.client.wire.Request;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * A split's fetch that outlives its connection, and the table's owner. It is asked for again, and the rows that it has
 * given are passed over.
 */
final class ResumedFetch implements BatchStream {
    private final Connection connection;
    private final TableDefinition table;
    private final Fetch fetch;
    private final VectorSchemaRoot batch;
    private @Nullable Result answer;
    private long rowsOfAnswer;
    private long rowsGiven;

    ResumedFetch(Connection connection, TableDefinition table, Fetch fetch) {
        this.connection = connection;
        this.table = table;
        this.fetch = fetch;
        batch = VectorSchemaRoot.create(repeat(this::answer).batch().getSchema(), connection.allocator());
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        return repeat(this::advance);
    }

    @Override
    public void close() {
        disconnect();
        batch.close();
    }

    private boolean advance() {
        Result current = answer();
        while (current.next()) {
            VectorSchemaRoot received = current.batch();
            rowsOfAnswer += received.getRowCount();
            if (rowsOfAnswer > rowsGiven) {
                takeLast(received, (int) (rowsOfAnswer - rowsGiven));
                rowsGiven = rowsOfAnswer;
                return true;
            }
        }
        return false;
    }

    private void takeLast(VectorSchemaRoot received, int rows) {
        if (rows == received.getRowCount()) {
            try (ArrowRecordBatch buffers = new VectorUnloader(received).getRecordBatch()) {
                new VectorLoader(batch).load(buffers);
            }
            return;
        }
        BatchBuilder rest = new BatchBuilder(batch.getSchema());
        rest.add(
                ColumnView.of(received.getFieldVectors()),
                Rows.range(received.getRowCount() - rows, received.getRowCount()));
        rest.buildInto(batch, connection.allocator());
    }

    private Result answer() {
        if (answer == null) {
            rowsOfAnswer = 0;
            answer = Result.open(
                    connection, new Request.Part(Request.Target.of(table), fetch), table.name(), new Cancellation());
        }
        return answer;
    }

    private void disconnect() {
        if (answer != null) {
            answer.close();
            answer = null;
        }
    }

    private <T> T repeat(Supplier<T> step) {
        return Backoff.afterFirstFailure(
                connection.retryLimit(),
                () -> {
                    try {
                        return step.get();
                    } catch (ForebayException failure) {
                        disconnect();
                        throw failure;
                    }
                },
                this::mayResume);
    }

    /** Rows that the owner decodes may come in another order the next time. */
    private boolean mayResume(ForebayException failure) {
        return failure.isRetriable()
                && failure.code() != ErrorCode.CONFLICT
                && (rowsGiven == 0 || !(fetch instanceof Fetch.OfForeign));
    }
}
