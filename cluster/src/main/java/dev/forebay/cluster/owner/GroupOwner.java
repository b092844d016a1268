package dev.forebay.cluster.owner;

import dev.forebay.lake.Lake;
import dev.forebay.log.Journal;
import dev.forebay.master.Following;
import dev.forebay.master.SharedWork;
import dev.forebay.master.TableKeeper;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.server.Limits;
import dev.forebay.tableserver.server.LocalState;
import dev.forebay.tableserver.server.TableServer;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;

/** A group's table server and keeper, from the claim of an epoch until its journal ends. */
public final class GroupOwner implements Owner {
    private final GroupDecisions decisions;
    private final Handoffs handoffs;
    private final TableKeeper keeper;
    private final TableServer tables;

    /**
     * What a node gives each of its owners.
     *
     * @param name how {@code t$shards} names the node
     * @param folder where messages say that the logs are
     */
    public record Means(
            String name,
            Path folder,
            Path scratchFolder,
            Clock clock,
            Limits limits,
            BlockCache cache,
            LocalState localState,
            SharedWork shared,
            BufferAllocator allocator) {}

    /** Recovers from the journal, and starts the background work. */
    public GroupOwner(GroupDecisions decisions, Journal journal, Lake lake, Handoffs handoffs, Means means) {
        this.decisions = decisions;
        this.handoffs = handoffs;
        keeper = new TableKeeper(decisions, lake, means.shared());
        TableServer.Settings settings = new TableServer.Settings(
                means.name(),
                journal,
                means.folder(),
                means.scratchFolder(),
                means.clock(),
                means.limits(),
                means.cache(),
                means.localState(),
                new DecidedWhereabouts(decisions.state(), decisions.group()));
        Map<TableDefinition, Position> flushed = decisions.tables().stream()
                .filter(TableState::isLive)
                .collect(Collectors.toMap(TableState::definition, TableState::flushed));
        tables = new TableServer(
                settings, flushed, decisions.state().nextTableId(), lake, keeper.services()::flush, means.allocator());
        tables.follow(decisions.unfenced(), decisions.group());
        keeper.start(tables);
    }

    @Override
    public int group() {
        return decisions.group();
    }

    @Override
    public long epoch() {
        return decisions.epoch();
    }

    @Override
    public Catalog catalog() {
        return keeper.catalog();
    }

    @Override
    public TableServices services() {
        return keeper.services();
    }

    @Override
    public TableServer tables() {
        return tables;
    }

    @Override
    public Following following() {
        return keeper.following();
    }

    public TableKeeper keeper() {
        return keeper;
    }

    @Override
    public void move(TableId table, int toGroup) {
        if (toGroup == group()) {
            return;
        }
        // The table is not stopped for a group that does not answer.
        handoffs.awaitServing(toGroup);
        keeper.move(
                table,
                toGroup,
                number -> handoffs.deliver(toGroup, tables.transfers().release(table, number)));
        handoffs.awaitServing(toGroup);
    }

    @Override
    public void serveArrivals() {
        keeper.serveArrivals();
    }

    /** Calls that are under way, and later ones, fail with {@code reason}. */
    public void close(ForebayException reason) {
        try {
            keeper.close(reason);
        } finally {
            tables.close(reason);
        }
    }
}
