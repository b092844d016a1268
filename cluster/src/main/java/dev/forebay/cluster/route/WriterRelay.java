package dev.forebay.cluster.route;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.TableWrites;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Carries one streaming writer's batches to the table's owner, in order and many at a time. It keeps a copy of each until
 * it is acknowledged, and gives the next owner all that the last did not acknowledge; their numbers let that drop what it
 * has already. The writer's thread sends, and the relay's own takes the answers and follows the owner.
 */
final class WriterRelay implements Runnable {
    private static final int WINDOW_BATCHES = 256;
    private static final long WINDOW_BYTES = 16 << 20;
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Forwarding forwarding;
    private final RelayedBatches.Opening opening;
    private final BufferAllocator allocator;

    /** Held while a batch joins the window and is sent, so that both orders agree. Taken before this relay's lock. */
    private final Object sending = new Object();

    private @Nullable OwnerLink link;

    /** The last link on which a send has failed. */
    private volatile @Nullable OwnerLink broken;

    // Guarded by this.
    private final Deque<Batch> window = new ArrayDeque<>();
    private long windowBytes;
    private long lastSequence;
    private boolean ended;

    // The relay's thread's.
    /** How many batches at the head of the window an owner may have stored without saying so. */
    private int inDoubt;

    private long acknowledged;

    private record Batch(VectorSchemaRoot rows, long bytes, long sequence, CompletableFuture<Void> stored) {}

    WriterRelay(Forwarding forwarding, RelayedBatches.Opening opening, BufferAllocator allocator, long firstSequence) {
        this.forwarding = forwarding;
        this.opening = opening;
        this.allocator = allocator;
        lastSequence = firstSequence - 1;
    }

    /**
     * Empty if this relay has ended, or if the writer has gone back to send batches again. Those must not wait behind
     * later ones, which would be refused for the gap and take them along.
     */
    Optional<CompletableFuture<Void>> add(VectorSchemaRoot rows, long sequence) {
        awaitUntil(() -> window.size() < WINDOW_BATCHES && windowBytes < WINDOW_BYTES);
        synchronized (sending) {
            Batch batch;
            synchronized (this) {
                if (ended || (sequence != TableWrites.UNNUMBERED && sequence != lastSequence + 1)) {
                    return Optional.empty();
                }
                batch = new Batch(
                        BatchCopies.copy(rows, allocator),
                        BatchCopies.bytesOf(rows),
                        sequence,
                        new CompletableFuture<>());
                window.add(batch);
                windowBytes += batch.bytes();
                lastSequence = sequence;
            }
            if (link != null) {
                try {
                    link.send(new RelayedBatches.Next(sequence), rows);
                } catch (RuntimeException | Error failure) {
                    // No later batch may follow on this link. The relay's thread finds that it is broken.
                    broken = link;
                    link = null;
                }
            }
            return Optional.of(batch.stored());
        }
    }

    /** Waits until every batch has its answer. */
    void drain() {
        awaitUntil(window::isEmpty);
    }

    @Override
    public void run() {
        try {
            while (!endIfEmpty()) {
                forwarding.routes().toTable(opening.table().id(), this::storeHere, this::storeThere);
            }
        } catch (RuntimeException | Error failure) {
            fail(ForebayException.from(failure));
        }
    }

    private boolean storeHere(Owner owner) {
        long before = acknowledged;
        List<CompletableFuture<Void>> answers = new ArrayList<>();
        try {
            for (Batch batch : unacknowledged()) {
                answers.add(owner.tables()
                        .writes()
                        .write(opening.table(), batch.rows(), opening.writer(), batch.sequence()));
            }
        } catch (RuntimeException refusal) {
            answers.add(CompletableFuture.failedFuture(refusal));
        }
        try {
            return forwarding.at(owner, () -> {
                for (CompletableFuture<Void> answer : answers) {
                    RelayedBatches.await(answer);
                    acknowledgeFirst();
                }
                return true;
            });
        } catch (ForebayException failure) {
            return goOnAfter(failure, acknowledged > before);
        }
    }

    private boolean storeThere(NodeAddress node, int group) {
        long before = acknowledged;
        OwnerLink opened = forwarding.open(node, group, RelayedBatches.SUBJECT, opening);
        try {
            try (opened) {
                sendAgain(opened);
                takeAnswers(opened);
                return true;
            } finally {
                synchronized (sending) {
                    link = null;
                }
            }
        } catch (ForebayException failure) {
            return goOnAfter(failure, acknowledged > before);
        }
    }

    private void sendAgain(OwnerLink opened) {
        synchronized (sending) {
            try {
                unacknowledged().forEach(batch -> opened.send(new RelayedBatches.Next(batch.sequence()), batch.rows()));
                link = opened;
            } catch (ForebayException failure) {
                // The answers that came before the failure, and then the failure itself, are still to be taken.
                broken = opened;
            }
        }
    }

    private void takeAnswers(OwnerLink opened) {
        long lastAnswerNanos = System.nanoTime();
        while (System.nanoTime() - lastAnswerNanos < LINGER_NANOS || !endIfEmpty()) {
            if (opened.receive(RelayedBatches.Stored.class, OwnerLink.GLANCE).isPresent()) {
                acknowledgeFirst();
                lastAnswerNanos = System.nanoTime();
            } else if (opened.equals(broken)) {
                throw new ForebayException(ErrorCode.OUTCOME_UNKNOWN, "A batch could not be sent to the table's owner");
            }
        }
    }

    /** Returns, or throws {@code NOT_OWNER}, if the window should go to an owner again. Progress renews the time for that. */
    private synchronized boolean goOnAfter(ForebayException failure, boolean progressed) {
        ErrorCode code = failure.code();
        boolean lost = code == ErrorCode.OUTCOME_UNKNOWN;
        // With no numbers, a batch can be stored although the one before it was refused.
        boolean overtaken = lastSequence == TableWrites.UNNUMBERED && code == ErrorCode.NOT_OWNER;
        if (lost || overtaken || code == ErrorCode.CANCELLED || code.kind() == ErrorCode.Kind.INTERNAL) {
            inDoubt = window.size();
        }
        if (!lost && code != ErrorCode.NOT_OWNER) {
            throw failure;
        }
        if (!progressed) {
            throw new ForebayException(ErrorCode.NOT_OWNER, failure.getMessage(), failure);
        }
        return true;
    }

    private void acknowledgeFirst() {
        Batch first;
        synchronized (this) {
            first = window.remove();
            windowBytes -= first.bytes();
            notifyAll();
        }
        acknowledged++;
        inDoubt = Math.max(0, inDoubt - 1);
        first.rows().close();
        first.stored().complete(null);
    }

    private void fail(ForebayException cause) {
        List<Batch> failed;
        synchronized (this) {
            ended = true;
            failed = List.copyOf(window);
            window.clear();
            notifyAll();
        }
        for (int nth = 0; nth < failed.size(); nth++) {
            Batch batch = failed.get(nth);
            batch.rows().close();
            if (nth > 0 && batch.sequence() == TableWrites.UNNUMBERED) {
                batch.stored().completeExceptionally(Repetition.unknown(cause));
            } else {
                batch.stored().completeExceptionally(nth < inDoubt ? Repetition.afterLostAnswer(cause) : cause);
            }
        }
    }

    private synchronized boolean endIfEmpty() {
        ended |= window.isEmpty();
        return ended;
    }

    private synchronized List<Batch> unacknowledged() {
        return List.copyOf(window);
    }

    /** The wait is bounded, since an owner answers or the search for one ends. */
    private synchronized void awaitUntil(BooleanSupplier condition) {
        try {
            while (!ended && !condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException interrupted) {
            throw ForebayException.interrupted(interrupted);
        }
    }
}
