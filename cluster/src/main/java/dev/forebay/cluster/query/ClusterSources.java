package dev.forebay.cluster.query;

import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.sql.query.LocalSources;
import dev.forebay.sql.query.TableSource;
import dev.forebay.sql.query.TableSources;
import dev.forebay.tableserver.ShardAccess;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;

/** Finds each table of a query at its owner. */
final class ClusterSources implements TableSources {
    private final ClusterSql.Links links;
    private final BufferAllocator allocator;

    ClusterSources(ClusterSql.Links links, BufferAllocator allocator) {
        this.links = links;
        this.allocator = allocator;
    }

    /** A table that moves meanwhile gives {@code NOT_OWNER}, and the statement is routed again. */
    @Override
    public List<TableSource> pin(List<TableDefinition> tables) {
        Map<Integer, List<TableDefinition>> byGroup = new TreeMap<>();
        tables.forEach(table -> groupOf(table)
                .ifPresent(group ->
                        byGroup.computeIfAbsent(group, any -> new ArrayList<>()).add(table)));
        List<TableSource> pinned = new ArrayList<>();
        try (Resources reached = new Resources()) {
            Map<GroupPins, List<TableDefinition>> groups = new LinkedHashMap<>();
            byGroup.forEach((group, wanted) -> groups.put(
                    reached.add(links.routes().<GroupPins>toGroup(group, LocalPins::new, this::reach)), wanted));
            Function<List<TableDefinition>, PinCalls.Wanted> cut = cutOf(groups);
            groups.forEach((group, wanted) -> pinned.addAll(group.pin(cut.apply(wanted))));
            return pinned;
        } catch (RuntimeException | Error failure) {
            pinned.forEach(Resources::closeQuietly);
            throw failure;
        }
    }

    @Override
    public TableSource pinAt(TableDefinition table, Instant time) {
        return pinOne(table, new PinCalls.AtTime(List.of(table), time));
    }

    @Override
    public TableSource pinAt(TableDefinition table, Position position) {
        return pinOne(table, new PinCalls.AtPosition(List.of(table), position));
    }

    @Override
    public List<Savepoint> savepoints(TableDefinition table) {
        return links.routes()
                .toTable(
                        table.id(),
                        owner -> new LocalSources(owner.tables()).savepoints(table),
                        (node, group) -> Reads.repeatably(() -> links.peers()
                                .call(node, PinCalls.SAVEPOINTS, new PinCalls.OfTable(group, table), PinCalls.MAX_WAIT)
                                .all()));
    }

    @Override
    public ShardAccess serverOf(TableDefinition table) {
        int group = groupOf(table)
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "Table " + table.name() + " was dropped"));
        return links.owners().get(group).tables();
    }

    /**
     * Groups apply the decisions on transactions in one order, each at its own pace. At the latest decision that any has
     * reached, every transaction is in all of them or in none. All are reached first, since a hold does not last long.
     */
    private static Function<List<TableDefinition>, PinCalls.Wanted> cutOf(
            Map<GroupPins, List<TableDefinition>> groups) {
        if (groups.size() <= 1) {
            return PinCalls.Present::new;
        }
        long latest = groups.entrySet().stream()
                .mapToLong(group -> group.getKey().hold(group.getValue()))
                .max()
                .orElseThrow();
        return tables -> new PinCalls.AtDecision(tables, latest);
    }

    private TableSource pinOne(TableDefinition table, PinCalls.Wanted wanted) {
        Function<GroupPins, TableSource> pin = group -> {
            try (group) {
                return group.pin(wanted).get(0);
            }
        };
        return links.routes()
                .toTable(
                        table.id(),
                        owner -> pin.apply(new LocalPins(owner)),
                        (node, group) -> pin.apply(reach(node, group)));
    }

    private GroupPins reach(NodeAddress node, int group) {
        return new RemotePins(links.peers(), node, group, allocator);
    }

    private Optional<Integer> groupOf(TableDefinition table) {
        Decisions decisions = links.decisions();
        return decisions
                .state()
                .table(table.id())
                .filter(TableState::takesRows)
                .or(() -> decisions.sync().table(table.id()).filter(TableState::takesRows))
                .map(found -> found.placement().group());
    }
}
