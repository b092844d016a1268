package dev.forebay.master;

import dev.forebay.lake.WarehouseCatalog;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the warehouse's catalog in step with the master's. A change of the catalog does not fail when the warehouse is
 * down: its record follows in the background, and at the latest before the table's next commit.
 */
final class CatalogRecords {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogRecords.class);

    private final GroupDecisions log;
    private final WarehouseCatalog warehouse;
    private final Map<TableId, TableDefinition> tables = new ConcurrentHashMap<>();
    private final Map<TableId, Object> turns = new ConcurrentHashMap<>();
    private final Set<String> databases = ConcurrentHashMap.newKeySet();
    private final Backoff backoff = new Backoff("record the catalog in the warehouse");
    private volatile boolean behind = true;

    CatalogRecords(GroupDecisions log, WarehouseCatalog warehouse) {
        this.log = log;
        this.warehouse = warehouse;
    }

    /** Touches no storage if the record is known to be current. */
    void keep(TableId id) {
        synchronized (turns.computeIfAbsent(id, unused -> new Object())) {
            TableState table = log.state().table(id).orElse(null);
            if (table != null
                    && table.isLive()
                    && !log.state().isFollowed(id)
                    && table.placement().group() == log.group()
                    && !table.definition().equals(tables.get(id))) {
                tables.remove(id);
                warehouse.keep(table.definition());
                tables.put(id, table.definition());
            }
        }
    }

    void keepQuietly(TableId id) {
        quietly(() -> keep(id));
    }

    /** Call it once the table is no longer live or sealed, and before its files go. */
    void remove(TableDefinition table) {
        synchronized (turns.computeIfAbsent(table.id(), unused -> new Object())) {
            tables.remove(table.id());
            warehouse.remove(table);
        }
        turns.remove(table.id());
    }

    /** Call it after a database was created or dropped. */
    void keepDatabaseQuietly(String name) {
        databases.add(name);
        quietly(() -> keepDatabase(name));
    }

    /** Another group may have changed the record of a table that was away. */
    void forget(TableId id) {
        tables.remove(id);
        behind = true;
    }

    void fallBehind() {
        behind = true;
    }

    boolean wantsToCatchUp() {
        return behind && backoff.isReady();
    }

    void catchUpQuietly() {
        behind = false;
        try {
            log.state().databases().stream()
                    .filter(name -> !name.equals(TableName.DEFAULT_DATABASE))
                    .forEach(databases::add);
            List.copyOf(databases).forEach(this::keepDatabase);
            log.tables().forEach(table -> keep(table.definition().id()));
            backoff.succeeded();
        } catch (RuntimeException e) {
            behind = true;
            backoff.failed(e);
        }
    }

    private synchronized void keepDatabase(String name) {
        log.state().database(name).ifPresentOrElse(warehouse::keepDatabase, () -> warehouse.removeDatabase(name));
        databases.remove(name);
    }

    private void quietly(Runnable step) {
        try {
            step.run();
        } catch (ForebayException e) {
            behind = true;
            LOG.debug("The warehouse's catalog will be brought up to date in the background", e);
        }
    }
}
