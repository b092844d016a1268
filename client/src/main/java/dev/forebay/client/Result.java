package dev.forebay.client;

import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.client.wire.Request;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query or a scan, computed as they are read, for one thread at a time. Closing it early stops the work
 * on the server. Its batch is empty until the first {@link #next}.
 */
public final class Result implements BatchStream {
    private final Call<Flight.Ticket, ReceivedFrame> call;
    private final VectorSchemaRoot batch;

    private Result(Call<Flight.Ticket, ReceivedFrame> call, VectorSchemaRoot batch) {
        this.call = call;
        this.batch = batch;
    }

    /** @param table the one that is read; null for a statement, which may change anything and so is sent only once */
    static Result open(Connection connection, Request request, @Nullable TableName table, Cancellation cancellation) {
        return connection.begin(() -> connection.get(request, table), table != null, call -> {
            cancellation.onCancel(call::close);
            try (ReceivedFrame first = takeSchema(call)) {
                if (request instanceof Request.Get) {
                    // One row at most, so the whole of it can be asked for again.
                    call.awaitEnd();
                }
                call.setRepeatable(false);
                return new Result(call, VectorSchemaRoot.create(first.schema(), connection.allocator()));
            }
        });
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        while (true) {
            try (ReceivedFrame frame = call.take()) {
                if (frame == null) {
                    return false;
                }
                if (load(frame, batch)) {
                    return true;
                }
            }
        }
    }

    /** Passes each remaining row to {@code action}, then closes this result. */
    public void forEach(Consumer<Row> action) {
        try (Result closing = this) {
            while (closing.next()) {
                Row.listOf(batch).forEach(action);
            }
        }
    }

    /** Reads all the remaining rows into memory, then closes this result. */
    public List<Row> toList() {
        List<Row> rows = new ArrayList<>();
        forEach(rows::add);
        return rows;
    }

    @Override
    public void close() {
        call.close();
        batch.close();
    }

    static ReceivedFrame takeSchema(Call<Flight.Ticket, ReceivedFrame> call) {
        ReceivedFrame first = call.take();
        if (first == null) {
            throw new ForebayException(ErrorCode.INTERNAL, "The server ended a stream before its schema");
        }
        return first;
    }

    /** False for a frame with no rows. */
    static boolean load(ReceivedFrame frame, VectorSchemaRoot target) {
        frame.check();
        if (frame.kind() != MessageHeader.RecordBatch) {
            return false;
        }
        try (ArrowRecordBatch buffers = frame.batch()) {
            new VectorLoader(target).load(buffers);
            return target.getRowCount() > 0;
        } catch (IOException malformed) {
            throw ForebayException.from(malformed);
        }
    }
}
