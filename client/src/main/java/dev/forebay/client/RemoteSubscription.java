package dev.forebay.client;

import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.client.wire.Request;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * A subscription that outlives its connection. Every message carries the position after it, so a broken stream is
 * opened again at the position of the last message that was taken.
 */
final class RemoteSubscription implements Subscription {
    private final Connection connection;
    private final Request.Subscribe request;
    private final VectorSchemaRoot batch;
    private final Backoff backoff;
    private @Nullable Call<Flight.Ticket, ReceivedFrame> call;
    private @Nullable Position position;
    private boolean gaveRows;
    private boolean reconnecting;
    private boolean closed;

    RemoteSubscription(Connection connection, Request.Subscribe request) {
        this.connection = connection;
        this.request = request;
        this.backoff = new Backoff(connection.retryLimit());
        batch = connection.begin(() -> connection.get(request, request.table().name()), true, first -> {
            try (ReceivedFrame frame = Result.takeSchema(first)) {
                notePosition(frame);
                call = first;
                return VectorSchemaRoot.create(frame.schema(), connection.allocator());
            }
        });
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public Poll poll(Duration maxWait) {
        if (closed) {
            throw new ForebayException(ErrorCode.CANCELLED, "The subscription is closed");
        }
        long waitNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(maxWait));
        long began = System.nanoTime();
        while (true) {
            Call<Flight.Ticket, ReceivedFrame> current = connected(waitNanos - (System.nanoTime() - began));
            if (current == null || !current.awaitAnswer(waitNanos - (System.nanoTime() - began))) {
                return Poll.IDLE;
            }
            try (ReceivedFrame frame = takeOrDisconnect(current)) {
                if (frame == null && call != null) {
                    return Poll.END;
                }
                if (frame != null && accept(frame)) {
                    return Poll.BATCH;
                }
            }
        }
    }

    @Override
    public Optional<Position> position() {
        return Optional.ofNullable(position);
    }

    @Override
    public void close() {
        closed = true;
        if (call != null) {
            call.close();
        }
        batch.close();
    }

    /** The open call, or null if the next attempt is not due within the wait. */
    private @Nullable Call<Flight.Ticket, ReceivedFrame> connected(long maxWaitNanos) {
        if (call != null && request.follow() && position != null && call.isDetour()) {
            call.close();
            call = null;
        }
        if (call == null) {
            try {
                TimeUnit.NANOSECONDS.sleep(Math.min(maxWaitNanos, backoff.nanosToNextAttempt()));
            } catch (InterruptedException interrupted) {
                throw ForebayException.interrupted(interrupted);
            }
            if (backoff.nanosToNextAttempt() <= 0) {
                Start start = position == null ? request.start() : new Start.At(position);
                call = connection.get(
                        new Request.Subscribe(request.table(), start, request.selection(), request.follow()),
                        request.table().name());
            }
        }
        if (call != null) {
            // A snapshot cannot be resumed, and a read up to now would end later.
            call.setRepeatable(!gaveRows || (position != null && request.follow()));
        }
        return call;
    }

    private @Nullable ReceivedFrame takeOrDisconnect(Call<Flight.Ticket, ReceivedFrame> current) {
        try {
            return current.take();
        } catch (ForebayException failure) {
            if (!reconnecting) {
                backoff.reset();
                reconnecting = true;
            }
            // A column that it reads is gone or has another type, which no new attempt can mend.
            boolean outgrown = failure.code() == ErrorCode.CONFLICT;
            if (outgrown || !failure.isRetriable() || backoff.nanosLeft() <= 0) {
                throw failure;
            }
            if (position == null && gaveRows) {
                throw new ForebayException(
                        failure.code(),
                        "The snapshot of table %s broke off part way and cannot be resumed; subscribe again. %s"
                                .formatted(request.table().name(), failure.getMessage()),
                        failure);
            }
            backoff.failed();
            current.close();
            call = null;
            return null;
        }
    }

    private boolean accept(ReceivedFrame frame) {
        boolean hasRows = Result.load(frame, batch);
        notePosition(frame);
        gaveRows |= hasRows;
        // A schema alone is no progress: the server may fail again at the same change.
        reconnecting &= frame.kind() == MessageHeader.Schema;
        return hasRows;
    }

    private void notePosition(ReceivedFrame frame) {
        if (!frame.note().isEmpty()) {
            position = Position.parse(frame.note());
        }
    }
}
