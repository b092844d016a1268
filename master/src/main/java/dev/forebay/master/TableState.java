package dev.forebay.master;

import dev.forebay.master.Decision.RecordCommit;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.util.Optional;

/**
 * What the master has decided about one table.
 *
 * @param flushed never ahead of what the lake has completed
 * @param recorded a commit that the lake may not have completed yet
 */
record TableState(TableDefinition definition, Phase phase, Position flushed, Optional<RecordCommit> recorded) {
    /** Only a live table can be found. Stored by name. */
    enum Phase {
        CREATING,
        FILLING,
        LIVE,
        DROPPING,
        DETACHING
    }

    TableState in(Phase next) {
        return new TableState(definition, next, flushed, recorded);
    }

    boolean isLive() {
        return phase == Phase.LIVE;
    }
}
