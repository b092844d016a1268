package dev.forebay.master;

import dev.forebay.lake.Lake;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Upgrades and detaches, which move a live table between Forebay and plain Hudi. They can take long, so they hold the
 * catalog's lock only to decide. Those of one table take turns.
 */
final class Handovers {
    private final MasterCatalog catalog;
    private final ServedTables served;
    private final Lake lake;
    private final Map<TableId, Object> turns = new ConcurrentHashMap<>();

    Handovers(MasterCatalog catalog, ServedTables served, Lake lake) {
        this.catalog = catalog;
        this.served = served;
        this.lake = lake;
    }

    TableDefinition upgrade(TableDefinition asked) {
        synchronized (turnOf(asked)) {
            if (catalog.current(asked.id()).isAdopted()) {
                served.workOf(asked).sync();
                served.workOf(asked).flush();
                try {
                    lake.adoptions().prepareUpgrade(catalog.current(asked.id()));
                    finishUpgrade(asked.id());
                } catch (RuntimeException | Error e) {
                    catalog.expectLeftovers();
                    throw e;
                }
            }
            return catalog.current(asked.id());
        }
    }

    /** The lake keeps the plan of an upgrade until the next definition is durable, so a crash only delays it. */
    void finishUpgrade(TableId id) {
        synchronized (turnOf(catalog.current(id))) {
            TableDefinition table = catalog.current(id);
            while (table.isAdopted()) {
                Optional<TableDefinition> upgraded = lake.adoptions().completeUpgrade(table);
                if (upgraded.isEmpty()) {
                    return;
                }
                catalog.replaceIfCurrent(table, upgraded.get());
                table = catalog.current(id);
            }
            served.records().keep(id);
            lake.adoptions().forgetUpgrade(table);
        }
    }

    /** Until its last step this has decided nothing, so after a failure or a crash the table takes writes as before. */
    String detach(TableDefinition asked) {
        synchronized (turnOf(asked)) {
            TableDefinition table = catalog.current(asked.id());
            String location = lake.table(table).location();
            if (!table.isAdopted()) {
                served.owner().setWritable(table.id(), false);
            }
            try {
                if (!table.isAdopted()) {
                    served.workOf(table).sync();
                    served.workOf(table).flush();
                }
                catalog.beginDetach(table);
                return location;
            } catch (RuntimeException | Error e) {
                if (!table.isAdopted() && catalog.isLive(table.id())) {
                    served.owner().setWritable(table.id(), true);
                }
                throw e;
            }
        }
    }

    void forget(TableId id) {
        turns.remove(id);
    }

    private Object turnOf(TableDefinition table) {
        return turns.computeIfAbsent(table.id(), id -> new Object());
    }
}
