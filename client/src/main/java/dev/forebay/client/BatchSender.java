package dev.forebay.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Frame;
import dev.forebay.client.wire.Json;
import dev.forebay.client.wire.Request;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.flight.impl.Flight;
import org.jspecify.annotations.Nullable;

/**
 * The thread that sends a writer's batches in order and takes their acknowledgements. After a failure that time can
 * cure, it sends again from the first unacknowledged batch under the same writer id and sequence numbers, which the
 * server uses to drop what it already has. Any other failure ends the writer, so what is stored is always a prefix.
 */
final class BatchSender {
    private final Connection connection;
    private final TableDefinition table;
    private final boolean atLeastOnce;
    private final Thread thread;
    private final WriteQueue queue;
    private final Backoff backoff;
    private final LongAdder throttledMillis = new LongAdder();
    private volatile boolean stopped;

    // The rest belongs to the thread.
    private UUID writer = UUID.randomUUID();
    private long firstSequence;
    private @Nullable Call<Frame, Flight.PutResult> call;
    private @Nullable ForebayException lastFailure;
    private boolean idle = true;

    /** How many batches at the head of the queue were sent on the current call. */
    private int sent;

    /** How many batches at the head of the queue an earlier call may have stored. */
    private int inDoubt;

    /** How many a node may still be passing on behind a refused one. They can be stored as soon as that one is. */
    private int trailing;

    BatchSender(Connection connection, TableDefinition table, WriteLayout layout, Delivery delivery) {
        atLeastOnce = delivery == Delivery.AT_LEAST_ONCE;
        this.connection = connection;
        this.table = table;
        backoff = new Backoff(connection.retryLimit());
        thread = new Thread(this::run, "forebay-writer-" + table.name());
        thread.setDaemon(true);
        queue = new WriteQueue(layout, new RowBuffer(table, connection.quotaOn(table), connection.allocator()), thread);
    }

    WriteQueue start() {
        thread.start();
        return queue;
    }

    boolean isThisThread() {
        return Thread.currentThread().equals(thread);
    }

    Duration throttled() {
        return Duration.ofMillis(throttledMillis.sum());
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
        try {
            if (!isThisThread()) {
                thread.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        ForebayException reason = new ForebayException(ErrorCode.CANCELLED, "The writer is closed");
        try {
            while (!stopped) {
                LockSupport.parkNanos(this, step());
            }
        } catch (RuntimeException | Error failure) {
            reason = ForebayException.from(failure);
        }
        disconnect(true);
        queue.fail(inDoubt == 0 ? reason : unknownOutcome(reason), Math.max(1, inDoubt));
    }

    /** Does all that can be done now, and tells how long to sleep if nothing wakes the thread. */
    private long step() {
        takeAnswers();
        if (queue.peek(0) == null) {
            idle = true;
            return Long.MAX_VALUE;
        }
        if (idle) {
            idle = false;
            backoff.reset();
        }
        if (backoff.nanosLeft() <= 0) {
            throw timedOut();
        }
        if (call == null && backoff.nanosToNextAttempt() > 0) {
            return Math.min(backoff.nanosLeft(), backoff.nanosToNextAttempt());
        }
        if (call != null && call.isDetour()) {
            // What is on its way is awaited first, so that it need not be sent twice.
            if (sent == 0) {
                disconnect(false);
            } else {
                return watch(call);
            }
        }
        Call<Frame, Flight.PutResult> current = connected();
        for (Frame next = queue.peek(sent); next != null && current.isReady(); next = queue.peek(sent)) {
            sent++;
            current.send(next);
        }
        return watch(current);
    }

    private long watch(Call<Frame, Flight.PutResult> current) {
        current.checkOn(backoff.nanosSinceProgress());
        return Math.min(backoff.nanosLeft(), Route.GLANCE_NANOS);
    }

    private Call<Frame, Flight.PutResult> connected() {
        if (call == null) {
            call = connection.call(FlightMethods.putAsClient(), table.name(), () -> LockSupport.unpark(thread));
            call.setRepeatable(true);
            call.send(Frame.opening(
                    new Request.Write(Request.Target.of(table), writer, firstSequence, atLeastOnce),
                    ArrowSchemas.forWrite(table)));
        }
        return call;
    }

    private void takeAnswers() {
        while (call != null && call.hasAnswer()) {
            Flight.PutResult answer;
            try {
                answer = call.take();
            } catch (ForebayException failure) {
                recover(failure, call.wasRefused());
                return;
            }
            if (answer == null) {
                throw new ForebayException(ErrorCode.INTERNAL, "The server ended a write that was still open");
            }
            JsonNode stored = Json.read(answer.getAppMetadata().toByteArray());
            throttledMillis.add(stored.path(FlightMethods.THROTTLED_MILLIS).asLong());
            acknowledgeThrough(stored.required("sequence").asLong());
        }
    }

    private void acknowledgeThrough(long sequence) {
        while (firstSequence <= sequence) {
            firstSequence++;
            sent--;
            trailing = Math.max(0, trailing - 1);
            inDoubt = Math.max(trailing, inDoubt - 1);
            lastFailure = null;
            backoff.reset();
            queue.acknowledgeFirst();
        }
    }

    /** The server acknowledges all that it stored before it refuses, so a refusal is about the head of the queue. */
    private void recover(ForebayException failure, boolean refused) {
        ErrorCode code = failure.code();
        // With no numbers, nothing keeps a batch from being stored after the one before it was refused.
        boolean overtaken = atLeastOnce && Math.max(sent, inDoubt) > 1;
        if (code == ErrorCode.NOT_OWNER || code == ErrorCode.UNAVAILABLE) {
            trailing = Math.max(trailing, sent);
        }
        disconnect(
                !refused || overtaken || code == ErrorCode.OUTCOME_UNKNOWN || code.kind() == ErrorCode.Kind.INTERNAL);
        lastFailure = failure;
        // A server that knows the writer and expects an earlier batch has lost acknowledged ones, as a restored one
        // can.
        boolean forgotten = code == ErrorCode.OUT_OF_SEQUENCE
                && String.valueOf(failure.getMessage()).contains(TableWrites.UNKNOWN_WRITER);
        if (forgotten && inDoubt == 0 && firstSequence > 0) {
            // Nothing in the queue can be stored yet, so a new writer is safe.
            writer = UUID.randomUUID();
            firstSequence = 0;
        } else if (failure.isRetriable()) {
            backoff.failed();
        } else {
            if ((code == ErrorCode.INVALID_ROW && !overtaken) || code == ErrorCode.NOT_FOUND) {
                // An earlier attempt would have been refused alike, or has gone with its table.
                inDoubt = 0;
            }
            throw failure;
        }
    }

    private void disconnect(boolean mayHaveStored) {
        if (mayHaveStored) {
            inDoubt = Math.max(inDoubt, sent);
        }
        sent = 0;
        if (call != null) {
            call.close();
            call = null;
        }
    }

    private ForebayException timedOut() {
        String waited = "No write to table %s was acknowledged within %d ms"
                .formatted(table.name(), TimeUnit.MILLISECONDS.convert(connection.retryLimit()));
        return lastFailure == null
                ? new ForebayException(ErrorCode.UNAVAILABLE, waited)
                : new ForebayException(lastFailure.code(), waited + ". " + lastFailure.getMessage(), lastFailure);
    }

    private ForebayException unknownOutcome(ForebayException reason) {
        return new ForebayException(
                ErrorCode.OUTCOME_UNKNOWN,
                "Rows sent to table %s may or may not be stored. %s".formatted(table.name(), reason.getMessage()),
                reason);
    }
}
