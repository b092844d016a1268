package dev.forebay.tableserver.shard;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.table.Position;
import dev.forebay.tableserver.eventtime.TableTime;
import java.util.List;

/**
 * A table at one moment.
 *
 * @param edits those that were kept at that moment, oldest first
 */
public record TableCut(Position position, List<LoggedEdit> edits, TableTime time) {
    /** The edits that a snapshot of the lake does not hold yet. */
    public List<LoggedEdit> editsAfter(LakeSnapshot lake) {
        if (edits.isEmpty()) {
            return edits;
        }
        long last = lake.lastEdit();
        return edits.stream().filter(edit -> edit.number() > last).toList();
    }

    /** Whether a snapshot of the lake, which is not past this cut, holds all of it. */
    public boolean isIn(LakeSnapshot lake) {
        return lake.flushed().equals(position) && editsAfter(lake).isEmpty();
    }
}
