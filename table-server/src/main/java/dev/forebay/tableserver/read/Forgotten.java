package dev.forebay.tableserver.read;

import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.RowPartitions;
import dev.forebay.tableserver.shard.LoggedEdit;
import java.util.List;

/** Tells which changes are void, because a later edit has forgotten their partitions or a purge has erased them. */
public final class Forgotten {
    private final TableDefinition table;
    private final LakeTable lake;
    private final List<LoggedEdit> edits;

    public Forgotten(TableDefinition table, LakeTable lake, List<LoggedEdit> edits) {
        this.table = table;
        this.lake = lake;
        this.edits = edits.stream().filter(LoggedEdit::forgets).toList();
    }

    /** No change of the shard before this offset is left. */
    long wholeShardBefore(int shard) {
        return edits.isEmpty() || !table.partitionColumns().isEmpty() ? 0 : lastOffset(shard);
    }

    Rows without(BlockRows part) {
        if (part.block().hasErased()) {
            return part.rows().filter(row -> !part.block().isErased(row));
        }
        long firstOffset = part.block().firstOffset();
        if (edits.isEmpty() || firstOffset >= lastOffset(part.shard())) {
            return part.rows();
        }
        RowPartitions partitions = new RowPartitions(table);
        int[] partitionOfRow =
                partitions.of(part.columns(), Rows.range(0, part.block().rows()));
        long[] voidBefore = partitions.values().stream()
                .map(lake::partitionPath)
                .mapToLong(path -> voidBefore(path, part.shard()))
                .toArray();
        return part.rows().filter(row -> firstOffset + row >= voidBefore[partitionOfRow[row]]);
    }

    private long lastOffset(int shard) {
        return edits.get(edits.size() - 1).effective().offset(shard);
    }

    private long voidBefore(String partition, int shard) {
        return edits.stream()
                .filter(logged -> logged.edit().forgottenPartitions().contains(partition))
                .mapToLong(logged -> logged.effective().offset(shard))
                .max()
                .orElse(0);
    }
}
