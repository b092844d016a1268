package dev.forebay.master.state;

import dev.forebay.master.consumers.Surroundings;
import dev.forebay.master.transactions.Transactions;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.Optional;

/** The master's state, as its consumer groups see it. */
record StateSurroundings(MasterState state) implements Surroundings {
    @Override
    public long decided() {
        return state.decided();
    }

    @Override
    public Optional<TableDefinition> liveTable(TableId id) {
        return state.table(id).filter(TableState::isLive).map(TableState::definition);
    }

    @Override
    public TableId nextTableId() {
        return state.nextTableId();
    }

    @Override
    public boolean isStandby() {
        return state.standby().isPresent();
    }

    @Override
    public boolean isFollowed(TableId table) {
        return state.isFollowed(table);
    }

    @Override
    public boolean isFenced(TableId table) {
        return state.isFenced(table);
    }

    @Override
    public Transactions transactions() {
        return state.transactions();
    }
}
