package dev.forebay.model.consumers;

import dev.forebay.model.table.TableId;

/** One shard of one table. */
public record TableShard(TableId table, int shard) implements Comparable<TableShard> {
    @Override
    public int compareTo(TableShard other) {
        int byTable = Long.compare(table.value(), other.table.value());
        return byTable != 0 ? byTable : Integer.compare(shard, other.shard);
    }
}
