package dev.forebay.master.state;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.util.Optional;

/**
 * What the master has decided about one table.
 *
 * @param flushed never ahead of what the lake has completed
 * @param recorded a commit that the lake may not have completed yet
 */
public record TableState(
        TableDefinition definition,
        Phase phase,
        Position flushed,
        Optional<Decision.RecordCommit> recorded,
        Placement placement) {
    /** Only a live table can be found. Stored by name. */
    public enum Phase {
        CREATING,
        FILLING,
        LIVE,
        DROPPING,
        DETACHING
    }

    public TableState in(Phase next) {
        return new TableState(definition, next, flushed, recorded, Placement.in(placement.group()));
    }

    TableState at(Placement next) {
        return new TableState(definition, phase, flushed, recorded, next);
    }

    public boolean isLive() {
        return phase == Phase.LIVE;
    }

    public boolean takesRows() {
        return phase == Phase.LIVE || phase == Phase.FILLING;
    }
}
