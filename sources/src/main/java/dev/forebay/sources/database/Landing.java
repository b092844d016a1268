package dev.forebay.sources.database;

import dev.forebay.model.service.TableReads;
import dev.forebay.sources.run.Delivery;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns changes of the source's rows into the mirror's, within one delivery. Its table may gain columns meanwhile. */
public interface Landing {
    /** What all of a delivery's landings may remember of their rows. */
    final class Memory {
        private long freeBytes;

        /** Zero for landings that are cleared first, and then only added to. */
        public Memory(long bytes) {
            freeBytes = bytes;
        }

        public long freeBytes() {
            return freeBytes;
        }

        boolean take(long bytes) {
            freeBytes -= bytes;
            return freeBytes >= 0;
        }
    }

    /** A change cannot be applied, as when it needs rows of the same delivery that were too many to remember. */
    final class NeedsCopy extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NeedsCopy() {
            this("One transaction changed too many of its rows twice");
        }

        NeedsCopy(String why) {
            super(why);
        }
    }

    static Landing of(Supplier<TablePlan> plan, Delivery delivery, TableReads reads, Memory memory) {
        if (plan.get().isKeyless()) {
            return new KeylessLanding(plan, delivery, reads, memory);
        }
        KeyedLanding keyed = new KeyedLanding(plan, delivery, reads, memory);
        return plan.get().select().isPresent() ? new SelectedLanding(plan, keyed) : keyed;
    }

    void put(@Nullable Object[] row);

    /** The row needs only its key, if the table has one. */
    void remove(@Nullable Object[] row);

    void clear();

    /** The source's row with this one's key, as the changes so far have left it. Empty if that cannot be told. */
    Optional<@Nullable Object[]> find(@Nullable Object[] key);

    /** Call it once, before the commit. */
    void finish();
}
