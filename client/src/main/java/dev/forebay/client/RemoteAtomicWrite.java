package dev.forebay.client;

import dev.forebay.client.wire.BatchSplitter;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Frame;
import dev.forebay.client.wire.Json;
import dev.forebay.client.wire.Request;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.WideOptions;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** An atomic write over one put. The server abandons it unless the commit message arrives. */
final class RemoteAtomicWrite implements AtomicWrite {
    private final Connection connection;
    private final Request.Load request;
    private final TableDefinition table;
    private @Nullable Call<Frame, Flight.PutResult> call;
    private @Nullable Schema schema;
    private boolean finished;

    RemoteAtomicWrite(
            Connection connection, TableDefinition table, @Nullable String idempotencyKey, @Nullable String stream) {
        this.connection = connection;
        this.table = table;
        this.request = new Request.Load(
                Request.Target.of(table),
                idempotencyKey,
                stream == null ? null : WideOptions.share(table, stream).stream());
    }

    @Override
    public void add(VectorSchemaRoot batch) {
        Call<Frame, Flight.PutResult> put = open(batch.getSchema());
        try {
            if (!batch.getSchema().equals(schema)) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "The batches of one write need one schema, but %s follows %s"
                                .formatted(batch.getSchema(), schema));
            }
            // A stream that is ready takes a frame's bytes before send returns, so the batch needs no copy of ours.
            BatchSplitter.split(batch, TableWrites.MAX_BATCH_BYTES, part -> send(put, Frame.batch(part, "")));
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    @Override
    public long commit() {
        Call<Frame, Flight.PutResult> put = open(ArrowSchemas.forWrite(table));
        finished = true;
        send(put, Frame.note(FlightMethods.COMMIT));
        put.finishSending();
        try {
            Flight.PutResult answer = put.take();
            if (answer == null) {
                throw new ForebayException(ErrorCode.INTERNAL, "The server did not answer the commit");
            }
            return Json.read(answer.getAppMetadata().toByteArray())
                    .required("rows")
                    .asLong();
        } catch (ForebayException failure) {
            if (put.wasRefused()) {
                throw failure;
            }
            throw new ForebayException(
                    ErrorCode.OUTCOME_UNKNOWN,
                    "The write to table %s may or may not be stored; only a repeat with the same idempotency key is safe. %s"
                            .formatted(table.name(), failure.getMessage()),
                    failure);
        }
    }

    @Override
    public void close() {
        finished = true;
        if (call != null) {
            call.close();
        }
    }

    private Call<Frame, Flight.PutResult> open(Schema first) {
        if (finished) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The write to table " + table.name() + " has already ended");
        }
        if (call == null) {
            schema = first;
            call = connection.begin(
                    () -> connection.call(FlightMethods.putAsClient(), table.name(), () -> {}), true, put -> {
                        send(put, Frame.opening(request, first));
                        put.setRepeatable(false);
                        return put;
                    });
        }
        return call;
    }

    private static void send(Call<Frame, Flight.PutResult> put, Frame frame) {
        Connection.checkSize("row", frame.size());
        if (put.awaitReady()) {
            put.send(frame);
            return;
        }
        put.take();
        throw new ForebayException(ErrorCode.INTERNAL, "The server ended the write before its commit");
    }
}
