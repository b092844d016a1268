package dev.forebay.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** A writer's queue and sender. They are made for one set of columns, so new fields replace them. */
final class WriterLane {
    private final Connection connection;
    private final Delivery delivery;
    private final boolean mayGrow;
    /** Shared by the calls that use the queue. */
    private final ReadWriteLock replacing = new ReentrantReadWriteLock();

    private volatile Parts parts;

    private record Parts(WriteLayout layout, BatchSender sender, WriteQueue queue, Duration throttledBefore) {}

    WriterLane(Connection connection, WriteLayout layout, Delivery delivery) {
        this.connection = connection;
        this.delivery = delivery;
        mayGrow = layout.table().options().addsUnknownFields();
        parts = start(connection, layout, delivery, Duration.ZERO);
    }

    @CanIgnoreReturnValue
    <T> T use(BiFunction<WriteLayout, WriteQueue, T> call) {
        return mayGrow
                ? holding(replacing.readLock(), () -> call.apply(parts.layout, parts.queue))
                : call.apply(parts.layout, parts.queue);
    }

    /** If there are new fields, waits for the rows so far, and goes on with a table that has their columns. */
    void makeRoom(Function<NewFields, List<ColumnSpec>> finder) {
        if (!mayGrow || finder.apply(parts.layout.newFields()).isEmpty()) {
            return;
        }
        holding(replacing.writeLock(), () -> {
            Parts old = parts;
            List<ColumnSpec> columns = finder.apply(old.layout.newFields());
            if (!columns.isEmpty()) {
                old.queue.flush();
                WriteLayout grown = old.layout.grownTo(NewFields.add(connection, old.layout.table(), columns));
                if (!old.queue.close()) {
                    throw new ForebayException(ErrorCode.CANCELLED, "The writer is closed");
                }
                old.sender.stop();
                parts = start(connection, grown, delivery, throttled());
            }
            return true;
        });
    }

    void flush() {
        use((layout, queue) -> {
            queue.flush();
            return true;
        });
    }

    /** Refuses further rows. False if that was done before. */
    boolean close() {
        return use((layout, queue) -> queue.close());
    }

    void stop() {
        parts.sender.stop();
    }

    Duration throttled() {
        Parts now = parts;
        return now.throttledBefore.plus(now.sender.throttled());
    }

    @CanIgnoreReturnValue
    private <T> T holding(Lock lock, Supplier<T> call) {
        // Whoever has the lock may be waiting for the sender's thread.
        if (!parts.sender.isThisThread()) {
            lock.lock();
        } else if (!lock.tryLock()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "An action on a writer's future cannot wait for that writer");
        }
        try {
            return call.get();
        } finally {
            lock.unlock();
        }
    }

    private static Parts start(Connection connection, WriteLayout layout, Delivery delivery, Duration throttled) {
        BatchSender sender = new BatchSender(connection, layout.table(), layout, delivery);
        return new Parts(layout, sender, sender.start(), throttled);
    }
}
