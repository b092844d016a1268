package dev.forebay.client;

import dev.forebay.client.wire.Frame;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A writer's rows from the call that gave them to their acknowledgement: one open batch, and a bounded window of sealed
 * ones. Any thread adds; the sender's thread alone removes, and completes the futures.
 */
final class WriteQueue {
    private static final int WINDOW_BATCHES = 64;
    private static final long WINDOW_BYTES = 16 << 20;

    private record Batch(Frame frame, int bytes, CompletableFuture<Void> stored) {}

    private final WriteLayout layout;
    private final RowBuffer open;
    private final Thread sender;
    private final List<Batch> window = new ArrayList<>();
    private CompletableFuture<Void> openStored = new CompletableFuture<>();
    private long windowBytes;
    private long sealed;
    private long completed;
    private boolean closed;
    private boolean settled;
    private @Nullable ForebayException failure;

    WriteQueue(WriteLayout layout, RowBuffer open, Thread sender) {
        this.layout = layout;
        this.open = open;
        this.sender = sender;
    }

    synchronized CompletableFuture<Void> add(@Nullable Object[] row, byte @Nullable [] mark, boolean delete) {
        awaitRoom();
        long bytes = RowBuffer.estimate(row);
        boolean large = RowBuffer.isLarge(bytes);
        if (large) {
            layout.checkSize("row", bytes);
            seal();
        }
        boolean wasIdle = open.isEmpty() && window.isEmpty();
        try {
            open.add(row, mark, delete, bytes);
        } catch (RuntimeException refused) {
            if (open.isEmpty()) {
                open.take();
            }
            seal();
            throw refused;
        }
        CompletableFuture<Void> stored = openStored;
        if (open.isFull()) {
            seal();
        } else if (wasIdle) {
            LockSupport.unpark(sender);
        }
        return stored;
    }

    synchronized CompletableFuture<Void> add(Frame batch) {
        awaitRoom();
        seal();
        CompletableFuture<Void> stored = new CompletableFuture<>();
        enqueue(batch, stored);
        return stored;
    }

    synchronized void flush() {
        seal();
        long target = sealed;
        awaitUntil(() -> completed >= target || settled);
        throwIfFailed();
    }

    /** Refuses further rows. False if that was done before. */
    synchronized boolean close() {
        boolean first = !closed;
        closed = true;
        notifyAll();
        return first;
    }

    /**
     * The batch at a place in the window, if there is one. The open batch is sealed as soon as the window is empty, so
     * a lone row leaves at once and rows gather only while they would have had to wait anyway.
     */
    synchronized @Nullable Frame peek(int index) {
        if (window.isEmpty()) {
            seal();
        }
        return index < window.size() ? window.get(index).frame() : null;
    }

    void acknowledgeFirst() {
        Batch first;
        synchronized (this) {
            first = window.remove(0);
            windowBytes -= first.bytes();
        }
        first.stored().complete(null);
        synchronized (this) {
            completed++;
            notifyAll();
        }
    }

    /** Ends the queue. The first {@code count} batches fail with {@code cause}, and the others as never stored. */
    void fail(ForebayException cause, int count) {
        List<Batch> lost;
        synchronized (this) {
            seal();
            failure = cause;
            lost = List.copyOf(window);
            window.clear();
            open.close();
            notifyAll();
        }
        ForebayException behind = new ForebayException(
                cause.code() == ErrorCode.OUTCOME_UNKNOWN ? ErrorCode.UNAVAILABLE : cause.code(),
                "Not stored, because the writer stopped at an earlier batch: " + cause.getMessage(),
                cause);
        for (int i = 0; i < lost.size(); i++) {
            lost.get(i).stored().completeExceptionally(i < count ? cause : behind);
        }
        synchronized (this) {
            settled = true;
            notifyAll();
        }
    }

    private void seal() {
        if (!open.isEmpty()) {
            Frame frame = open.take();
            // Only a large row can be over the limit, and that is alone, so its caller gets the refusal.
            layout.checkSize("row", frame.size());
            enqueue(frame, openStored);
            openStored = new CompletableFuture<>();
        }
    }

    private void enqueue(Frame frame, CompletableFuture<Void> stored) {
        window.add(new Batch(frame, frame.size(), stored));
        windowBytes += frame.size();
        sealed++;
        LockSupport.unpark(sender);
    }

    private void awaitRoom() {
        awaitUntil(() -> (window.size() < WINDOW_BATCHES && windowBytes < WINDOW_BYTES) || closed || failure != null);
        if (closed) {
            throw new ForebayException(ErrorCode.CANCELLED, "The writer is closed");
        }
        throwIfFailed();
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw new ForebayException(failure.code(), failure.getMessage(), failure);
        }
    }

    private void awaitUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (Thread.currentThread().equals(sender)) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, "An action on a writer's future cannot wait for that writer");
            }
            try {
                wait();
            } catch (InterruptedException interrupted) {
                throw ForebayException.interrupted(interrupted);
            }
        }
    }
}
