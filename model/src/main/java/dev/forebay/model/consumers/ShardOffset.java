package dev.forebay.model.consumers;

import dev.forebay.model.table.TableId;

/**
 * Where a group goes on in one shard.
 *
 * @param offset of the next change to read
 * @param metadata the committer's own note
 */
public record ShardOffset(TableId table, int shard, long offset, String metadata) {
    public TableShard place() {
        return new TableShard(table, shard);
    }
}
