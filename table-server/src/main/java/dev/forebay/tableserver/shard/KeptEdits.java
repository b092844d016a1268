package dev.forebay.tableserver.shard;

import dev.forebay.model.table.Position;
import java.util.List;
import java.util.stream.Stream;

/**
 * The edits of one table that somebody may still need: those that are unflushed, those that an open read began before,
 * and, for time travel, those that forget changes which are still kept. Its table's lock guards it.
 */
final class KeptEdits {
    private List<LoggedEdit> edits;

    /** Only the lake knows it after a start, so until it is asked every edit counts as unflushed. */
    private long lastFlushed;

    KeptEdits(List<LoggedEdit> edits) {
        this.edits = edits;
    }

    List<LoggedEdit> all() {
        return edits;
    }

    long lastFlushed() {
        return lastFlushed;
    }

    boolean anyUnflushed() {
        return !edits.isEmpty() && edits.get(edits.size() - 1).number() > lastFlushed;
    }

    void add(LoggedEdit edit) {
        edits = Stream.concat(edits.stream(), Stream.of(edit)).toList();
    }

    void replace(List<LoggedEdit> others) {
        edits = others;
    }

    void flushedThrough(long number) {
        lastFlushed = Math.max(lastFlushed, number);
    }

    /** @param heldAfter open reads need the edits after this one */
    void trim(long heldAfter, Position earliest) {
        long neededAfter = Math.min(heldAfter, lastFlushed);
        edits = edits.stream()
                .filter(edit ->
                        edit.number() > neededAfter || (edit.forgets() && !earliest.hasReached(edit.effective())))
                .toList();
    }
}
