package dev.forebay.gateway.kafka.groups;

import dev.forebay.gateway.kafka.api.Connection;
import dev.forebay.gateway.kafka.api.Threads;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Asks the coordinator again and again for a client that waits for other members. It holds no thread in between. */
record Waiting(Threads threads) {
    private static final long SHORTEST_PAUSE_MILLIS = 2;
    private static final long LONGEST_PAUSE_MILLIS = 100;

    /** A member whose connection has ended is no longer kept alive by these calls. */
    private static final class Line implements AutoCloseable {
        volatile boolean ended;

        @Override
        public void close() {
            ended = true;
        }
    }

    /** The first question is asked on the caller's thread. */
    <T> CompletableFuture<T> until(Supplier<Optional<T>> first, Supplier<Optional<T>> again, Connection connection) {
        Wait<T> wait = new Wait<>(threads, connection.state(Line.class, Line::new), again, new CompletableFuture<>());
        wait.ask(first, SHORTEST_PAUSE_MILLIS);
        return wait.answer();
    }

    private record Wait<T>(Threads threads, Line line, Supplier<Optional<T>> again, CompletableFuture<T> answer) {
        void ask(Supplier<Optional<T>> question, long pauseMillis) {
            try {
                if (line.ended) {
                    throw new ForebayException(ErrorCode.CANCELLED, "The member's connection has ended");
                }
                question.get().ifPresentOrElse(answer::complete, () -> askLater(pauseMillis));
            } catch (RuntimeException | Error failure) {
                answer.completeExceptionally(failure);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The task gives its failure to the answer.
        private void askLater(long pauseMillis) {
            Runnable next = () -> ask(again, Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS));
            unlessStopping(() -> threads.timer()
                    .schedule(
                            () -> unlessStopping(() -> threads.workers().execute(next)),
                            pauseMillis,
                            TimeUnit.MILLISECONDS));
        }

        private void unlessStopping(Runnable handOver) {
            try {
                handOver.run();
            } catch (RejectedExecutionException refused) {
                answer.completeExceptionally(
                        new ForebayException(ErrorCode.UNAVAILABLE, "The gateway is busy or stopping", refused));
            }
        }
    }
}
