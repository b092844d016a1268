package dev.forebay.flink.source;

import static java.util.Objects.requireNonNull;

import dev.forebay.client.ReadPlans;
import dev.forebay.flink.rows.BatchRows;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Follows the changes of some splits in one subscription. Each shard's are in order. */
final class ChangeReader implements AutoCloseable {
    private static final Duration MAX_WAIT = Duration.ofMillis(100);

    private final TableDefinition table;
    private final boolean listsAsInserts;
    private final SourceRows rows;
    private final int chunkRows;
    private final Subscription changes;
    private final Map<Integer, Progress> byShard = new HashMap<>();
    private final List<Progress> splits = new ArrayList<>();

    /** A split, and the rows that are read from it but not yet in a chunk. */
    private static final class Progress {
        private final Map<Integer, Long> nextOffsets = new HashMap<>();
        private TableSplit rest;
        private List<RowData> rows = new ArrayList<>();

        Progress(TableSplit split) {
            rest = split;
        }

        void cut(Consumer<Chunk> output) {
            TableSplit before = rest;
            nextOffsets.forEach((shard, offset) -> rest = rest.at(shard, offset));
            if (!rows.isEmpty() || !rest.changes().equals(before.changes())) {
                output.accept(new Chunk(rows, rest));
                rows = new ArrayList<>();
            }
        }
    }

    ChangeReader(SourceSpec spec, ReadPlans plans, List<TableSplit> open) {
        table = spec.table().definition();
        listsAsInserts = spec.table().isChanges();
        rows = new SourceRows(spec);
        chunkRows = Chunk.mostRows(spec);
        for (TableSplit split : open) {
            Progress progress = new Progress(split);
            splits.add(progress);
            split.changes().forEach(range -> byShard.put(range.shard(), progress));
        }
        changes = plans.subscribe(
                table, open.stream().flatMap(split -> split.changes().stream()).toList(), spec.changeSelection());
    }

    /** Waits a moment for a batch. A chunk with no rows moves a split past changes that were filtered out. */
    void read(Consumer<Chunk> output) {
        Subscription.Poll found = changes.poll(MAX_WAIT);
        if (found == Subscription.Poll.BATCH) {
            take(changes.batch(), output);
        }
        if (found == Subscription.Poll.END) {
            byShard.forEach((shard, split) -> split.nextOffsets.put(shard, ShardRange.ENDLESS));
        } else {
            changes.position()
                    .ifPresent(position -> byShard.forEach(
                            (shard, split) -> split.nextOffsets.merge(shard, position.offset(shard), Math::max)));
        }
        splits.forEach(split -> split.cut(output));
    }

    @Override
    public void close() {
        changes.close();
    }

    private void take(VectorSchemaRoot batch, Consumer<Chunk> output) {
        IntVector shards = (IntVector) batch.getVector(ChangeColumn.SHARD.nameIn(table));
        BigIntVector offsets = (BigIntVector) batch.getVector(ChangeColumn.OFFSET.nameIn(table));
        VarCharVector operations = (VarCharVector) batch.getVector(ChangeColumn.OP.nameIn(table));
        BatchRows batchRows = rows.of(batch);
        int index = 0;
        while (index < batch.getRowCount()) {
            int shard = shards.get(index);
            Progress split = requireNonNull(byShard.get(shard));
            for (;
                    index < batch.getRowCount() && shards.get(index) == shard && split.rows.size() < chunkRows;
                    index++) {
                RowData row = rows.read(
                        batchRows, index, listsAsInserts ? RowKind.INSERT : rows.kindOf(operations.get(index)));
                if (row != null) {
                    split.rows.add(row);
                }
            }
            split.nextOffsets.put(shard, offsets.get(index - 1) + 1);
            if (split.rows.size() == chunkRows) {
                split.cut(output);
            }
        }
    }
}
