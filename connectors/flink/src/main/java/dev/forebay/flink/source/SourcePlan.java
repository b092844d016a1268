package dev.forebay.flink.source;

import dev.forebay.client.ReadPlans;
import dev.forebay.flink.state.StateFormat;
import dev.forebay.model.plan.Lease;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Split;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The enumerator's state.
 *
 * @param splitCount of the whole read, or {@link #NOT_PLANNED}
 * @param lease of the snapshot, until no restore can need it
 */
record SourcePlan(long tableId, int splitCount, List<TableSplit> unassigned, Optional<Lease> lease) {
    private static final int NOT_PLANNED = -1;

    static SourcePlan notPlanned(SourceSpec spec) {
        return new SourcePlan(spec.table().definition().id().value(), NOT_PLANNED, List.of(), Optional.empty());
    }

    static SourcePlan make(SourceSpec spec, ReadPlans plans) {
        TableDefinition table = spec.table().definition();
        List<TableSplit> splits;
        Optional<Lease> lease = Optional.empty();
        if (spec.options().readsSnapshot()) {
            ReadPlan plan = plans.plan(spec.snapshotRequest());
            splits = spec.options().bounded() ? byPart(plan) : byShard(table, plan);
            lease = Optional.of(plan.lease());
        } else {
            splits = ofChanges(spec, plans);
        }
        return new SourcePlan(table.id().value(), splits.size(), splits, lease);
    }

    /** A stream of a raw topic has a split for each shard, and so needs more once the topic has gained some. */
    SourcePlan withGainedShards(SourceSpec spec) {
        TableDefinition table = spec.table().definition();
        if (!isPlanned() || spec.options().bounded() || !table.isRawTopic()) {
            return this;
        }
        List<TableSplit> splits = new ArrayList<>(unassigned);
        for (int shard = splitCount; shard < table.shards(); shard++) {
            splits.add(new TableSplit(shard, List.of(), 0, List.of(new ShardRange(shard, 0, ShardRange.ENDLESS))));
        }
        return new SourcePlan(tableId, table.shards(), splits, lease);
    }

    boolean isPlanned() {
        return splitCount != NOT_PLANNED;
    }

    void write(DataOutput output) throws IOException {
        output.writeLong(tableId);
        output.writeInt(splitCount);
        StateFormat.writeList(unassigned, TableSplit::write, output);
        StateFormat.writeList(lease.stream().toList(), SourcePlan::writeLease, output);
    }

    static SourcePlan read(DataInput input) throws IOException {
        return new SourcePlan(
                input.readLong(),
                input.readInt(),
                StateFormat.readList(TableSplit::read, input),
                StateFormat.readList(SourcePlan::readLease, input).stream().findFirst());
    }

    /** The largest first, so that none is left to run alone at the end. */
    private static List<TableSplit> byPart(ReadPlan plan) {
        return plan.splits().stream()
                .sorted(Comparator.comparingLong(Split::bytes).reversed())
                .map(part -> new TableSplit(part.number(), List.of(part.toBytes()), 0, List.of()))
                .toList();
    }

    private static List<TableSplit> byShard(TableDefinition table, ReadPlan plan) {
        // An adopted table's files mix the keys of all shards, whose changes must then all wait for them.
        boolean mixed = table.isKeyed() && plan.splits().stream().anyMatch(part -> part.shard() == Split.ANY_SHARD);
        int count = mixed ? 1 : table.shards();
        Map<Integer, List<byte[]>> parts = plan.splits().stream()
                .collect(Collectors.groupingBy(
                        part -> (part.shard() == Split.ANY_SHARD ? part.number() : part.shard()) % count,
                        Collectors.mapping(Split::toBytes, Collectors.toList())));
        Map<Integer, List<ShardRange>> changes = IntStream.range(0, table.shards())
                .mapToObj(shard -> new ShardRange(shard, plan.position().offset(shard), ShardRange.ENDLESS))
                .collect(Collectors.groupingBy(range -> range.shard() % count));
        return IntStream.range(0, count)
                .mapToObj(number -> new TableSplit(
                        number, parts.getOrDefault(number, List.of()), 0, changes.getOrDefault(number, List.of())))
                .toList();
    }

    private static List<TableSplit> ofChanges(SourceSpec spec, ReadPlans plans) {
        TableDefinition table = spec.table().definition();
        Position from = position(table, spec.options().start(), plans);
        Position to = spec.options().bounded() ? position(table, spec.options().end(), plans) : null;
        List<TableSplit> splits = new ArrayList<>();
        for (int shard = 0; shard < table.shards(); shard++) {
            long end = to == null ? ShardRange.ENDLESS : Math.max(from.offset(shard), to.offset(shard));
            splits.add(new TableSplit(shard, List.of(), 0, List.of(new ShardRange(shard, from.offset(shard), end))));
        }
        return splits;
    }

    private static Position position(TableDefinition table, String place, ReadPlans plans) {
        return plans.position(table, Start.parse(place));
    }

    private static void writeLease(Lease lease, DataOutput output) throws IOException {
        output.writeUTF(lease.database());
        output.writeUTF(lease.table());
        output.writeLong(lease.tableId());
        output.writeUTF(lease.id());
        output.writeLong(lease.duration().toMillis());
    }

    private static Lease readLease(DataInput input) throws IOException {
        return new Lease(
                input.readUTF(),
                input.readUTF(),
                input.readLong(),
                input.readUTF(),
                Duration.ofMillis(input.readLong()));
    }
}
