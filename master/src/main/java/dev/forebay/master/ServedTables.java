package dev.forebay.master;

import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeTable;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings tables into service and takes them out: in the lake, at their owner, and in the master's own work. */
final class ServedTables {
    private static final Logger LOG = LoggerFactory.getLogger(ServedTables.class);

    private final GroupDecisions log;
    private final Lake lake;
    private final Facilities facilities;
    private final Map<TableId, TableWork> work = new ConcurrentHashMap<>();
    private volatile @Nullable ShardOwner owner;
    private volatile @Nullable ForebayException stopped;

    ServedTables(Lake lake, Facilities facilities) {
        this.log = facilities.log();
        this.lake = lake;
        this.facilities = facilities;
    }

    void start(ShardOwner shardOwner) {
        log.tables().stream().filter(TableState::isLive).forEach(table -> serve(table.definition(), shardOwner));
        owner = shardOwner;
    }

    ShardOwner owner() {
        ForebayException reason = stopped;
        if (reason != null) {
            throw new ForebayException(reason.code(), reason.getMessage());
        }
        ShardOwner started = owner;
        if (started == null) {
            throw new ForebayException(ErrorCode.UNAVAILABLE, "The server is still starting; try again");
        }
        return started;
    }

    void create(TableDefinition table) {
        createInLake(table);
        serve(table, owner());
    }

    /** A warehouse can outlive its data folder, and a new catalog then gives the same ids again. */
    private void createInLake(TableDefinition table) {
        lake.create(table);
        LakeTable created = lake.table(table);
        if (!created.timeline().isEmpty()) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS,
                    "Cannot create table %s: %s already holds a Hudi table with commits; move it away or choose another name"
                            .formatted(table.name(), created.location()));
        }
    }

    /** Serves a table that is in the log and already lies in the lake. */
    void serve(TableDefinition table) {
        serve(table, owner());
    }

    /** The owner and the master's work use this definition from now on. It waits for nothing and touches no storage. */
    void redefine(TableDefinition definition) {
        TableWork running = workOf(definition);
        running.redefine(definition);
        owner().redefine(definition);
        running.redefined();
    }

    private void serve(TableDefinition table, ShardOwner shardOwner) {
        shardOwner.open(table, log.state().table(table.id()).orElseThrow().flushed());
        work.put(table.id(), new TableWork(new CurrentTable(table, lake), shardOwner, facilities));
    }

    /** Removes all that there is of a table which is not live. Can be repeated. */
    void remove(TableState state) {
        TableDefinition table = state.definition();
        release(table);
        if (state.phase() == TableState.Phase.DROPPING) {
            records().remove(table);
        }
        if (state.phase() == TableState.Phase.DROPPING || ownsFolder(table)) {
            lake.drop(table);
        }
    }

    /** Stops the table's work and has its owner forget it, leaving the lake as it is. Can be repeated. */
    void release(TableDefinition table) {
        stopWork(table, dropped(table));
        owner().drop(table.id());
    }

    /** Returns once the table's work touches storage no more. */
    void stopWork(TableDefinition table, ForebayException reason) {
        TableWork running = work.get(table.id());
        if (running != null) {
            running.stop(reason);
            running.awaitStopped();
            work.remove(table.id());
        }
    }

    /** Starts the work on a table that has come here, or that did not leave after all. */
    void serveAgain(TableDefinition table) {
        stopWork(table, notHere(table));
        lake.forget(table);
        records().forget(table.id());
        serve(table, owner());
    }

    /** Call it once the table is shut, and before another group can serve it. */
    void letGo(TableDefinition table) {
        lake.release(table);
    }

    /** A new definition whose decision had an unknown outcome may have been decided after all. */
    void follow(TableDefinition decided) {
        if (!workOf(decided).table().equals(decided)) {
            redefine(decided);
        }
    }

    boolean isServed(TableId table) {
        TableWork running = work.get(table);
        return running != null && running.isInService();
    }

    /** A creation may have ended because the folder was someone else's. Trying again tells. */
    private boolean ownsFolder(TableDefinition unfinished) {
        try {
            createInLake(unfinished);
            return true;
        } catch (ForebayException e) {
            if (e.code().kind() == ErrorCode.Kind.USER) {
                return false;
            }
            throw e;
        }
    }

    TableWork workOf(TableDefinition table) {
        TableWork found = work.get(table.id());
        if (found == null) {
            owner();
            boolean exists = table.id().value() >= log.state().nextTableId().value()
                    || log.state()
                            .table(table.id())
                            .filter(TableState::takesRows)
                            .isPresent();
            throw exists ? notHere(table) : dropped(table);
        }
        return found;
    }

    CatalogRecords records() {
        return facilities.records();
    }

    /** @param doing follows "Cannot" */
    void refuseOnStandby(String doing) {
        if (log.state().standby().isPresent()) {
            throw new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "Cannot %s: this is a standby. Ask its primary, or promote it".formatted(doing));
        }
    }

    Collection<TableWork> all() {
        return work.values();
    }

    void stopAll(ForebayException reason) {
        stopped = reason;
        all().forEach(table -> table.stop(reason));

        for (TableWork table : all()) {
            try {
                table.awaitStopped();
            } catch (ForebayException e) {
                LOG.warn("{}. The next start will finish or undo it", e.getMessage());
            }
        }
    }

    private static ForebayException notHere(TableDefinition table) {
        return new ForebayException(ErrorCode.NOT_OWNER, "Table " + table.name() + " is not served here");
    }

    private static ForebayException dropped(TableDefinition table) {
        return new ForebayException(ErrorCode.NOT_FOUND, "Table " + table.name() + " was dropped");
    }
}
