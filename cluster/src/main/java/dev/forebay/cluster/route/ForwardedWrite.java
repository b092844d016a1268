package dev.forebay.cluster.route;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.route.WriterNumbers.Numbered;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.table.TableDefinition;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** An atomic write at an owner on another node. The owner's refusal of a batch comes from a later call. */
final class ForwardedWrite implements AtomicWrite {
    private static final String SUBJECT = "atomic-write";

    private final OwnerLink link;

    /** A write, with what tells a repeat of it, if anything. */
    record Opening(
            TableDefinition table,
            @Nullable String idempotencyKey,
            @Nullable Numbered number) {
        AtomicWrite beginAt(Owner owner) {
            return number == null
                    ? owner.tables().writes().begin(table, idempotencyKey)
                    : owner.tables().beginNumbered(table, number.writer(), number.sequence());
        }
    }

    enum Step {
        ROWS,
        CONFIRM,
        COMMIT
    }

    record Answer(long rows) {}

    ForwardedWrite(Forwarding forwarding, NodeAddress node, int group, Opening opening) {
        link = forwarding.open(node, group, SUBJECT, opening);
    }

    static void serve(Forwarding forwarding) {
        forwarding.accept(SUBJECT, Opening.class, (owner, opening, caller) -> {
            try (AtomicWrite write = opening.beginAt(owner)) {
                for (Step step = Forwarding.next(caller, Step.class);
                        step != Step.COMMIT;
                        step = Forwarding.next(caller, Step.class)) {
                    if (step == Step.ROWS) {
                        write.add(caller.batch());
                    } else {
                        caller.send(new Answer(0));
                    }
                }
                caller.send(new Answer(write.commit()));
            }
        });
    }

    /** Waits until the owner has taken the write, and its batches so far. */
    ForwardedWrite confirmed() {
        try {
            link.send(Step.CONFIRM);
            OwnerLink.harmless(() -> link.await(Answer.class));
            return this;
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    @Override
    public void add(VectorSchemaRoot batch) {
        link.send(Step.ROWS, batch);
    }

    @Override
    public long commit() {
        link.send(Step.COMMIT);
        try {
            return link.await(Answer.class).rows();
        } catch (ForebayException failure) {
            // An interrupt ends only the wait.
            throw failure.code() == ErrorCode.CANCELLED ? Repetition.unknown(failure) : failure;
        }
    }

    @Override
    public void close() {
        link.close();
    }
}
