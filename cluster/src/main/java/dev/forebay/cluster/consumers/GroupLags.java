package dev.forebay.cluster.consumers;

import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.consumers.ConsumerProtocol;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.GroupTopics;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardLag;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.GroupMembers;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One look at how far each group is behind, in every shard that it has an offset in or has given to a member. */
public final class GroupLags {
    private final Map<TableId, TableDefinition> tables = new HashMap<>();
    private final Map<TableName, TableDefinition> tablesByName = new HashMap<>();
    private final Map<TableId, Optional<Position>> ends = new HashMap<>();
    private final TableReads reads;

    private GroupLags(List<TableDefinition> all, TableReads reads) {
        this.reads = reads;
        all.forEach(table -> tables.put(table.id(), table));
        all.forEach(table -> tablesByName.put(table.name(), table));
    }

    /** Sorted by group, table and shard. */
    public static List<ShardLag> survey(GroupMembers members, Decisions decisions, TableReads reads) {
        List<Roster> rosters = members.list(true);
        MasterState state = decisions.sync();
        // All offsets are read before any end, so that none is past it.
        Map<String, List<CommittedOffset>> offsets = state.readConsumers(consumers -> rosters.stream()
                .collect(Collectors.toMap(
                        Roster::group,
                        group -> consumers.progress(group.group()).committed())));
        GroupLags lags = new GroupLags(state.liveTables(), reads);
        return rosters.stream()
                .flatMap(group -> lags.of(group, offsets.getOrDefault(group.group(), List.of())))
                .toList();
    }

    private Stream<ShardLag> of(Roster group, List<CommittedOffset> offsets) {
        Map<TableShard, CommittedOffset> committed = offsets.stream()
                .collect(Collectors.toMap(offset -> offset.next().place(), offset -> offset));
        Map<TableShard, GroupMember> readers = readersIn(group);
        return Stream.concat(committed.keySet().stream(), readers.keySet().stream())
                .distinct()
                .sorted()
                .flatMap(shard -> Stream.ofNullable(tables.get(shard.table()))
                        .filter(table -> shard.shard() >= 0 && shard.shard() < table.shards())
                        .map(table -> new ShardLag(
                                group,
                                table.name(),
                                shard.shard(),
                                Optional.ofNullable(committed.get(shard)),
                                ends.computeIfAbsent(table.id(), id -> endOf(table))
                                        .map(end -> end.offset(shard.shard())),
                                Optional.ofNullable(readers.get(shard)))));
    }

    private Map<TableShard, GroupMember> readersIn(Roster group) {
        Map<TableShard, GroupMember> readers = new HashMap<>();
        if (group.protocolType().equals(ConsumerProtocol.TYPE)) {
            for (GroupMember member : group.members()) {
                ConsumerProtocol.shardsIn(group.assignmentOf(member.id()))
                        .forEach((topic, shards) -> GroupTopics.find(topic, this::named)
                                .ifPresent(table -> shards.forEach(
                                        shard -> readers.put(new TableShard(table.id(), shard), member))));
            }
        }
        return readers;
    }

    private Optional<TableDefinition> named(TableName name) {
        return Optional.ofNullable(tablesByName.get(name));
    }

    /** One table that is away does not hide the others. */
    private Optional<Position> endOf(TableDefinition table) {
        Selection least = Selection.of(ChangeColumn.OFFSET.nameIn(table));
        try (Subscription changes = reads.subscribe(table, Start.Named.LATEST, least, false)) {
            return changes.position();
        } catch (ForebayException failure) {
            if (!failure.isRetriable() && failure.code() != ErrorCode.NOT_FOUND) {
                throw failure;
            }
            return Optional.empty();
        }
    }
}
