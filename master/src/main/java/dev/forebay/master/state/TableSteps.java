package dev.forebay.master.state;

import dev.forebay.master.state.TableState.Phase;
import dev.forebay.model.table.TableDefinition;
import java.util.Optional;

/** What each decision makes of the table that it is about. */
final class TableSteps {
    private TableSteps() {}

    /** Empty if the decision's premises do not hold. */
    static Optional<TableState> after(TableState table, Decision.OfTable decision, MasterState state) {
        TableDefinition definition = table.definition();
        Phase phase = table.phase();
        if (decision instanceof Decision.BeginFill) {
            return when(phase == Phase.CREATING, table.in(Phase.FILLING));
        } else if (decision instanceof Decision.FinishCreate) {
            // Its database may have been dropped while it was filled.
            boolean hasDatabase = state.database(definition.name().database()).isPresent();
            return when(hasDatabase && (phase == Phase.CREATING || phase == Phase.FILLING), table.in(Phase.LIVE));
        } else if (decision instanceof Decision.BeginDetach) {
            return when(
                    table.isLive() && !state.transactions().promisesRowsTo(definition.id()), table.in(Phase.DETACHING));
        } else if (decision instanceof Decision.BeginDrop) {
            return when(table.isLive(), table.in(Phase.DROPPING));
        } else if (decision instanceof Decision.Redefine redefine) {
            return when(
                    table.isLive() && redefine.definition().schemaVersion() >= definition.schemaVersion(),
                    new TableState(redefine.definition(), phase, table.flushed(), table.recorded(), table.placement()));
        } else if (decision instanceof Decision.RecordCommit commit) {
            return when(
                    table.takesRows()
                            && table.recorded().isEmpty()
                            && table.flushed().equals(commit.from()),
                    new TableState(definition, phase, table.flushed(), Optional.of(commit), table.placement()));
        } else if (decision instanceof Decision.FinishCommit) {
            return table.recorded()
                    .map(commit -> new TableState(definition, phase, commit.to(), Optional.empty(), table.placement()));
        }
        return afterMove(table, decision, state);
    }

    private static Optional<TableState> afterMove(TableState table, Decision.OfTable decision, MasterState state) {
        int group = table.placement().group();
        Placement.Move move = table.placement().move();
        if (decision instanceof Decision.BeginMove begin) {
            return when(
                    table.isLive() && begin.to() != group && state.cluster().takesTables(begin.to()),
                    table.at(new Placement(group, new Placement.Move(begin.to(), state.decided() + 1))));
        } else if (move == null) {
            return Optional.empty();
        } else if (decision instanceof Decision.FinishMove finish) {
            return when(finish.number() == move.number(), table.at(Placement.in(move.to())));
        }
        return Optional.of(table.at(Placement.in(group)));
    }

    private static Optional<TableState> when(boolean premises, TableState next) {
        return premises ? Optional.of(next) : Optional.empty();
    }
}
