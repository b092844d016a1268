package dev.forebay.cluster.route;

import dev.forebay.cluster.route.ForwardedWrite.Opening;
import dev.forebay.cluster.route.WriterNumbers.Numbered;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * An atomic write to a table on any node. A small one is held here until its commit, and so can be given to one owner
 * after another. A larger one streams to the owner of the moment, and fails with nothing stored if that changes.
 */
final class RoutedWrite implements AtomicWrite {
    private static final long MOST_HELD_BYTES = 1 << 20;
    private static final int MOST_HELD_BATCHES = 256;

    private final Forwarding forwarding;
    private final WriterNumbers numbers;
    private final BufferAllocator allocator;
    private final Opening opening;
    private final List<VectorSchemaRoot> held = new ArrayList<>();
    private long heldBytes;
    private @Nullable AtomicWrite streaming;
    private boolean usable = true;

    RoutedWrite(Forwarding forwarding, WriterNumbers numbers, BufferAllocator allocator, Opening opening) {
        this.forwarding = forwarding;
        this.numbers = numbers;
        this.allocator = allocator;
        this.opening = opening;
    }

    @Override
    public void add(VectorSchemaRoot batch) {
        use();
        heldBytes += BatchCopies.bytesOf(batch);
        if (streaming == null && heldBytes <= MOST_HELD_BYTES && held.size() < MOST_HELD_BATCHES) {
            held.add(BatchCopies.copy(batch, allocator));
        } else {
            try {
                stream().add(batch);
            } catch (ForebayException failure) {
                throw forUser(failure);
            }
        }
        usable = true;
    }

    @Override
    public long commit() {
        use();
        try {
            if (streaming != null) {
                return streaming.commit();
            }
            boolean empty = held.stream().allMatch(batch -> batch.getRowCount() == 0);
            return opening.idempotencyKey() != null || empty ? commitHeld(opening) : commitNumbered();
        } catch (ForebayException failure) {
            throw forUser(failure);
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        usable = false;
        release();
        if (streaming != null) {
            streaming.close();
        }
    }

    private AtomicWrite stream() {
        if (streaming == null) {
            streaming = forwarding
                    .routes()
                    .toTable(
                            opening.table().id(),
                            owner -> forwarding.at(owner, () -> withHeld(opening.beginAt(owner))),
                            (node, group) -> withHeld(new ForwardedWrite(forwarding, node, group, opening))
                                    .confirmed());
            release();
        }
        return streaming;
    }

    private long commitNumbered() {
        try {
            return commitAs(numbers.borrow(opening.table().id()));
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.OUT_OF_SEQUENCE) {
                throw failure;
            }
            // The owner has forgotten that writer, which it would not have if it had just stored these rows.
            return commitAs(Numbered.first());
        }
    }

    private long commitAs(Numbered number) {
        long rows = commitHeld(new Opening(opening.table(), null, number));
        numbers.stored(opening.table().id(), number);
        return rows;
    }

    private long commitHeld(Opening as) {
        DecidedRoutes routes = forwarding.routes();
        return new Repetition<Long>()
                .run(
                        routes,
                        routes.groupOf(as.table().id()),
                        owner -> forwarding.at(owner, () -> commitAndClose(as.beginAt(owner))),
                        (node, group) -> commitAndClose(new ForwardedWrite(forwarding, node, group, as)));
    }

    private long commitAndClose(AtomicWrite write) {
        try (AtomicWrite filled = withHeld(write)) {
            return filled.commit();
        }
    }

    private <W extends AtomicWrite> W withHeld(W write) {
        try {
            held.forEach(write::add);
            return write;
        } catch (RuntimeException | Error failure) {
            write.close();
            throw failure;
        }
    }

    private ForebayException forUser(ForebayException failure) {
        if (failure.code() != ErrorCode.NOT_OWNER) {
            return failure;
        }
        return new ForebayException(
                ErrorCode.UNAVAILABLE,
                "The owner of table %s changed during a large write. Nothing was stored; send it again. %s"
                        .formatted(opening.table().name(), failure.getMessage()),
                failure);
    }

    private void release() {
        held.forEach(VectorSchemaRoot::close);
        held.clear();
    }

    private void use() {
        if (!usable) {
            throw new IllegalStateException("This write has failed or ended");
        }
        usable = false;
    }
}
