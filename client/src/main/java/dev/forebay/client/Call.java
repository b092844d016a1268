package dev.forebay.client;

import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.client.wire.Statuses;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One gRPC call that a thread can wait on. It asks for an answer only as one is taken, so a slow reader slows the server. */
final class Call<Q, A> implements AutoCloseable {
    private static final int ANSWERS_AHEAD = 2;

    private final ClientCall<Q, A> call;
    private final String address;
    private final Runnable onEvent;
    private final Deque<A> answers = new ArrayDeque<>();
    private boolean ended;
    private boolean cancelled;
    private boolean refused;
    private @Nullable ForebayException failure;

    private Call(ClientCall<Q, A> call, String address, Runnable onEvent) {
        this.call = call;
        this.address = address;
        this.onEvent = onEvent;
    }

    static <Q, A> Call<Q, A> start(ClientCall<Q, A> transport, String address, Runnable onEvent) {
        Call<Q, A> call = new Call<>(transport, address, onEvent);
        Metadata headers = new Metadata();
        headers.put(Statuses.LONG_ERRORS, "true");
        transport.start(call.new Events(), headers);
        transport.request(ANSWERS_AHEAD);
        return call;
    }

    /** Whether the stream is established and has room for a message. */
    boolean isReady() {
        return call.isReady();
    }

    /** Waits for room. False if the call has ended instead. */
    synchronized boolean awaitReady() {
        while (!ended && !call.isReady()) {
            pause(Long.MAX_VALUE);
        }
        return !ended;
    }

    void send(Q message) {
        call.sendMessage(message);
    }

    void finishSending() {
        call.halfClose();
    }

    /** Waits until {@link #take} would not. False if the time ran out first. */
    synchronized boolean awaitAnswer(long maxWaitNanos) {
        long began = System.nanoTime();
        while (answers.isEmpty() && !ended) {
            long left = maxWaitNanos - (System.nanoTime() - began);
            if (left <= 0) {
                return false;
            }
            pause(left);
        }
        return true;
    }

    /** The next answer, which becomes the caller's. After the last one it gives null, or throws the call's failure. */
    @Nullable
    A take() {
        A answer;
        synchronized (this) {
            awaitAnswer(Long.MAX_VALUE);
            answer = answers.poll();
            if (answer == null && failure != null) {
                throw new ForebayException(failure.code(), failure.getMessage(), failure.getCause());
            }
        }
        if (answer != null) {
            call.request(1);
        }
        return answer;
    }

    /** Whether the failure is the server's own word, rather than a broken connection. */
    synchronized boolean wasRefused() {
        return refused;
    }

    /** Ends the call from any thread, dropping the answers that were not taken. */
    @Override
    public void close() {
        synchronized (this) {
            if (cancelled) {
                return;
            }
            cancelled = true;
            ended = true;
            failure = new ForebayException(ErrorCode.CANCELLED, "The call was cancelled");
            answers.forEach(Call::discard);
            answers.clear();
            notifyAll();
        }
        call.cancel("Cancelled by the client", null);
    }

    private void pause(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException interrupted) {
            throw ForebayException.interrupted(interrupted);
        }
    }

    private static void discard(Object answer) {
        if (answer instanceof ReceivedFrame frame) {
            frame.close();
        }
    }

    private ForebayException transportFailure(Status status) {
        Throwable cause = status.getCause();
        String reason = cause == null || cause.getMessage() == null ? status.getDescription() : cause.getMessage();
        if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED) {
            return new ForebayException(ErrorCode.LIMIT_EXCEEDED, "The request is too large: " + reason, cause);
        }
        return new ForebayException(
                ErrorCode.UNAVAILABLE, "Cannot reach Forebay at %s: %s".formatted(address, reason), cause);
    }

    private final class Events extends ClientCall.Listener<A> {
        @Override
        public void onMessage(A answer) {
            update(() -> {
                if (cancelled) {
                    discard(answer);
                } else {
                    answers.add(answer);
                }
            });
        }

        @Override
        public void onReady() {
            update(() -> {});
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            update(() -> {
                if (!ended && !status.isOk()) {
                    Optional<ForebayException> refusal = Statuses.refusal(status, trailers);
                    refused = refusal.isPresent();
                    failure = refusal.orElseGet(() -> transportFailure(status));
                }
                ended = true;
            });
        }

        private void update(Runnable change) {
            synchronized (Call.this) {
                change.run();
                Call.this.notifyAll();
            }
            onEvent.run();
        }
    }
}
