package dev.forebay.ingest;

import dev.forebay.model.error.ForebayException;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What becomes of a row that cannot be stored: it ends the read, or it is reported and left out. */
final class BadRows {
    private final String file;
    private final @Nullable Consumer<Reject> rejects;
    private final BitSet dropped = new BitSet();

    private BadRows(String file, @Nullable Consumer<Reject> rejects) {
        this.file = file;
        this.rejects = rejects;
    }

    static BadRows refused() {
        return new BadRows("", null);
    }

    static BadRows reported(String file, Consumer<Reject> rejects) {
        return new BadRows(file, rejects);
    }

    /** For a pass that only looks at a file, whose bad rows another pass will meet. */
    static BadRows passedOver() {
        return new BadRows("", reject -> {});
    }

    /** For a pass before the one that stores the rows. */
    BadRows unreported() {
        return areLeftOut() ? passedOver() : this;
    }

    boolean areLeftOut() {
        return rejects != null;
    }

    /** For a line that has not reached a batch. */
    void skip(long line, String reason, String text, String name) {
        if (rejects == null) {
            throw Refusals.invalidFile(name + ", line " + line, reason);
        }
        rejects.accept(new Reject(file, line, 0, "", reason, text));
    }

    /** For a row at {@code index} of the batch that is being filled. The rest is as in {@link Reject}. */
    void drop(int index, ForebayException refusal, long line, long row, String text) {
        if (rejects == null) {
            throw refusal;
        }
        if (!dropped.get(index)) {
            dropped.set(index);
            rejects.accept(
                    refusal instanceof RefusedCell cell
                            ? new Reject(file, line, row, cell.column(), cell.reason(), text)
                            : new Reject(file, line, row, "", refusal.getMessage(), text));
        }
    }

    /** The rows to take out of the current batch. Whoever does so clears it. */
    BitSet dropped() {
        return dropped;
    }
}
