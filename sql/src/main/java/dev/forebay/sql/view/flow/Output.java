package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.Cells;
import java.util.ArrayList;
import java.util.List;

/** Passes an operator's rows on in pieces of a bounded size. Give it all that are removed before any that is added. */
final class Output {
    private static final int PIECE_BYTES = 32 << 20;
    private static final int BYTES_PER_ROW = 200;

    private final Operator next;
    private List<Cells> removed = new ArrayList<>();
    private List<Cells> added = new ArrayList<>();
    private long bytes;

    Output(Operator next) {
        this.next = next;
    }

    void give(Cells row, boolean isAdded) {
        (isAdded ? added : removed).add(row);
        bytes += BYTES_PER_ROW + row.bytes();
        if (bytes > PIECE_BYTES) {
            finish();
        }
    }

    void finish() {
        List<Cells> gone = removed;
        List<Cells> come = added;
        removed = new ArrayList<>();
        added = new ArrayList<>();
        bytes = 0;
        if (!gone.isEmpty() || !come.isEmpty()) {
            next.accept(gone, come);
        }
    }
}
