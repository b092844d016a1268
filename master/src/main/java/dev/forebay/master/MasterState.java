package dev.forebay.master;

import dev.forebay.master.TableState.Phase;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The fold of the master's decisions. It reads no clock and touches no storage, so replicas of it would agree. One
 * thread at a time applies decisions, and any read without a lock.
 *
 * <pre>
 * BeginCreate -> CREATING -- FinishCreate -> LIVE -- BeginDrop, DropDatabase -> DROPPING
 * CREATING -- BeginFill -> FILLING -- FinishCreate -> LIVE -- BeginDetach -> DETACHING
 * any but LIVE -- Forget -> gone
 * LIVE -- RecordCommit -> LIVE with a recorded commit -- FinishCommit -> LIVE, flushed further
 * LIVE -- Redefine -> LIVE with another definition
 * </pre>
 */
final class MasterState {
    private final Map<String, String> databasesByFoldedName = new ConcurrentSkipListMap<>();
    private final Map<TableId, TableState> tables = new ConcurrentHashMap<>();
    private final Map<TableName, TableDefinition> liveTables = new ConcurrentHashMap<>();
    private volatile long nextTableId;

    MasterState(List<String> databases, List<TableState> tables, long nextTableId) {
        databases.forEach(name -> databasesByFoldedName.put(Names.fold(name), name));
        tables.forEach(this::put);
        this.nextTableId = nextTableId;
    }

    static MasterState initial() {
        return new MasterState(List.of(TableName.DEFAULT_DATABASE), List.of(), 1);
    }

    /** False, with nothing changed, if the decision's premises do not hold. */
    boolean apply(Decision decision) {
        if (decision instanceof Decision.CreateDatabase create) {
            return databasesByFoldedName.putIfAbsent(Names.fold(create.name()), create.name()) == null;
        } else if (decision instanceof Decision.DropDatabase drop) {
            tablesOf(drop.name()).forEach(table -> move(table.id(), Phase.LIVE, Phase.DROPPING));
            return databasesByFoldedName.remove(Names.fold(drop.name())) != null;
        } else if (decision instanceof Decision.BeginCreate create) {
            return beginCreate(create.table());
        } else if (decision instanceof Decision.FinishCreate create) {
            return finishCreate(create.table());
        } else if (decision instanceof Decision.BeginFill fill) {
            return move(fill.table(), Phase.CREATING, Phase.FILLING);
        } else if (decision instanceof Decision.BeginDetach detach) {
            return move(detach.table(), Phase.LIVE, Phase.DETACHING);
        } else if (decision instanceof Decision.Redefine redefine) {
            return redefine(redefine.table());
        } else if (decision instanceof Decision.BeginDrop drop) {
            return move(drop.table(), Phase.LIVE, Phase.DROPPING);
        } else if (decision instanceof Decision.Forget forget) {
            return table(forget.table()).filter(TableState::isLive).isEmpty() && tables.remove(forget.table()) != null;
        } else if (decision instanceof Decision.RecordCommit commit) {
            return recordCommit(commit);
        }
        return finishCommit(((Decision.FinishCommit) decision).table());
    }

    private boolean beginCreate(TableDefinition table) {
        if (table.id().value() != nextTableId
                || database(table.name().database()).isEmpty()
                || liveTables.containsKey(table.name())) {
            return false;
        }
        nextTableId = table.id().value() + 1;
        put(new TableState(table, Phase.CREATING, Position.origin(table), Optional.empty()));
        return true;
    }

    /** Its database may have been dropped while it was filled. */
    private boolean finishCreate(TableId id) {
        return table(id)
                        .flatMap(table -> database(table.definition().name().database()))
                        .isPresent()
                && (move(id, Phase.CREATING, Phase.LIVE) || move(id, Phase.FILLING, Phase.LIVE));
    }

    private boolean redefine(TableDefinition next) {
        TableState table = tables.get(next.id());
        if (table == null
                || !table.isLive()
                || next.schemaVersion() < table.definition().schemaVersion()) {
            return false;
        }
        put(new TableState(next, table.phase(), table.flushed(), table.recorded()));
        return true;
    }

    private boolean move(TableId id, Phase from, Phase to) {
        TableState table = tables.get(id);
        if (table == null || table.phase() != from) {
            return false;
        }
        put(table.in(to));
        return true;
    }

    private boolean recordCommit(Decision.RecordCommit commit) {
        TableState table = tables.get(commit.from().table());
        if (table == null
                || !(table.isLive() || table.phase() == Phase.FILLING)
                || table.recorded().isPresent()
                || !table.flushed().equals(commit.from())) {
            return false;
        }
        put(new TableState(table.definition(), table.phase(), table.flushed(), Optional.of(commit)));
        return true;
    }

    private boolean finishCommit(TableId id) {
        TableState table = tables.get(id);
        if (table == null || table.recorded().isEmpty()) {
            return false;
        }
        put(new TableState(
                table.definition(), table.phase(), table.recorded().get().to(), Optional.empty()));
        return true;
    }

    private void put(TableState table) {
        TableDefinition definition = table.definition();
        tables.put(definition.id(), table);
        if (table.isLive()) {
            liveTables.put(definition.name(), definition);
        } else {
            liveTables.remove(definition.name(), definition);
        }
    }

    /** Sorted. */
    List<String> databases() {
        return List.copyOf(databasesByFoldedName.values());
    }

    /** The database's name as it was spelled when it was created. */
    Optional<String> database(String name) {
        return Optional.ofNullable(databasesByFoldedName.get(Names.fold(name)));
    }

    Optional<TableDefinition> find(TableName name) {
        return Optional.ofNullable(liveTables.get(name));
    }

    List<TableDefinition> liveTables() {
        return List.copyOf(liveTables.values());
    }

    List<TableDefinition> tablesOf(String database) {
        return liveTables.values().stream()
                .filter(table -> Names.fold(table.name().database()).equals(Names.fold(database)))
                .toList();
    }

    Optional<TableState> table(TableId id) {
        return Optional.ofNullable(tables.get(id));
    }

    /** In every phase, oldest first. */
    List<TableState> allTables() {
        return tables.values().stream()
                .sorted(Comparator.comparingLong(
                        table -> table.definition().id().value()))
                .toList();
    }

    TableId nextTableId() {
        return new TableId(nextTableId);
    }
}
