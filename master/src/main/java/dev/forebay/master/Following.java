package dev.forebay.master;

import dev.forebay.master.consumers.ConsumerChange;
import dev.forebay.master.consumers.TableOffsets;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.TableState;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.Optional;

/** The changes to its catalog by which one group of a standby keeps up with the primary. */
public final class Following {
    private final GroupDecisions log;
    private final ServedTables served;
    private final MasterCatalog catalog;

    Following(GroupDecisions log, ServedTables served, MasterCatalog catalog) {
        this.log = log;
        this.served = served;
        this.catalog = catalog;
    }

    /** The group's followed tables, once every decision about them is certain. */
    public List<TableState> tables() {
        log.checkStateIsCertain();
        List<TableState> tables = log.tables().stream()
                .filter(table -> table.isLive()
                        && log.state().isFollowed(table.definition().id()))
                .toList();
        // A decision may have been made although its answer was lost.
        tables.forEach(table -> serve(table.definition()));
        return tables;
    }

    /** Follows a table from now on, or gives one that is followed its next definition. */
    public void define(TableDefinition table) {
        Optional<TableState> known = log.state().table(table.id());
        if (known.filter(state -> state.definition().equals(table)).isEmpty()) {
            createDatabase(table.name().database());
            log.decide(new Decision.FollowTable(
                    table, known.map(TableState::flushed).orElse(Position.origin(table)), log.group()));
        }
        serve(table);
    }

    /** The table's lake holds all before this position now. */
    public void flushed(Position position) {
        TableState table = log.state().table(position.table()).orElseThrow();
        if (!table.flushed().equals(position)) {
            log.decide(new Decision.FollowTable(table.definition(), position, log.group()));
        }
        served.owner().flushed(position);
    }

    /** The primary's consumer groups have these offsets in a table. */
    public void consumed(TableOffsets offsets) {
        if (log.state().readConsumers(consumers -> consumers.offsetsVersion(offsets.table())) != offsets.version()) {
            log.decide(new Decision.OfConsumers(new ConsumerChange.FollowOffsets(offsets)));
        }
    }

    /** From now on the table is this cluster's own. */
    public void end(TableId table) {
        log.decide(new Decision.EndFollowing(table));
        served.records().keepQuietly(table);
    }

    public void drop(TableDefinition table) {
        catalog.dropFollowed(table);
    }

    /** Makes these databases, and drops every other that is empty. */
    public void keepDatabases(List<String> names) {
        names.forEach(this::createDatabase);
        for (String name : log.state().databases()) {
            if (!names.contains(name) && log.state().tablesOf(name).isEmpty()) {
                log.decide(new Decision.DropDatabase(name, 0));
                served.records().keepDatabaseQuietly(name);
            }
        }
    }

    private void createDatabase(String name) {
        if (log.state().database(name).isEmpty()) {
            log.decide(new Decision.CreateDatabase(name));
            served.records().keepDatabaseQuietly(name);
        }
    }

    private void serve(TableDefinition table) {
        synchronized (catalog) {
            if (served.isServed(table.id())) {
                served.follow(table);
            } else {
                served.serve(table);
            }
        }
    }
}
