package dev.forebay.tableserver.plan;

import dev.forebay.lake.LakeGroups.Group;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ImpliedFilters;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.plan.GroupFinder.GroupId;
import dev.forebay.tableserver.read.Pin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Divides a pinned snapshot: a split for each part of a base file, with all that is newer in its file group. */
final class SnapshotSplits {
    private final ReadRequest request;
    private final TableDefinition table;
    private final List<Sources> splits = new ArrayList<>();

    private SnapshotSplits(ReadRequest request) {
        this.request = request;
        table = request.table();
    }

    static List<Sources> of(Pin pin, ReadRequest request) {
        List<Filter> filters = ImpliedFilters.addTo(request.table(), request.typedFilters());
        if (pin.freshChangesRemoveRows()) {
            // A delete takes away one equal row of any file, so the table cannot be divided.
            Sources.Foreign whole = new Sources.Foreign(Sources.Foreign.WHOLE_TABLE, null);
            return List.of(Sources.ofForeign(Split.ANY_SHARD, whole, size(pin, filters)));
        }
        SnapshotSplits plan = new SnapshotSplits(request);
        Map<GroupId, Sources.Unflushed> unflushed = UnflushedSurvey.of(pin, request.typedFilters());
        for (Group group : pin.lake().groups().matching(filters, request.splitBytes())) {
            plan.add(group, unflushed.remove(new GroupId(group.partitionPath(), group.bucket())));
        }
        unflushed.forEach((group, changes) -> plan.add(Group.empty(group.partitionPath(), group.bucket()), changes));
        return plan.splits;
    }

    static Statistics size(Pin pin, List<Filter> filters) {
        return pin.lake().groups().matching(filters, Long.MAX_VALUE).stream()
                .map(group -> group.baseSize().plus(group.logSize()))
                .reduce(
                        Statistics.guess(
                                pin.definition(), pin.freshPruning(filters).rowsRead()),
                        Statistics::plus);
    }

    private void add(Group group, Sources.@Nullable Unflushed unflushed) {
        int shard = table.isKeyed() && !table.isAdopted() ? group.bucket() % table.shards() : Split.ANY_SHARD;
        boolean hasNewer = unflushed != null || !group.logs().isEmpty();
        // The last split lays the base file beneath the newer rows only as far as its own end.
        List<FileRange> parts = Stream.concat(
                        group.base().stream(), Stream.ofNullable(hasNewer ? group.lastPart() : null))
                .toList();
        for (FileRange part : parts.subList(0, Math.max(0, parts.size() - 1))) {
            splits.add(new Sources(shard, sizeOf(part), part, null, null, group.logs(), unflushed, false, null));
        }
        FileRange last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
        // A base file has no row of a tombstone's key, so only newer changes can lose to it.
        StoredFile tombstones = hasNewer || request.deletes() ? group.tombstones() : null;
        Statistics size = (last == null ? group.baseSize() : sizeOf(last))
                .plus(group.logSize())
                .plus(unflushed == null ? Statistics.NONE : unflushed.size());
        if (last != null || group.foreign() != null || tombstones != null || hasNewer) {
            splits.add(
                    new Sources(shard, size, last, group.foreign(), tombstones, group.logs(), unflushed, true, null));
        }
    }

    private static Statistics sizeOf(FileRange part) {
        return new Statistics(part.rows(), part.length());
    }
}
