package dev.forebay.model.consumers;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * How far a group has come.
 *
 * @param committed sorted by table and shard
 * @param unsettled the shards that have an offset in a transaction which is undecided, or whose rows cannot all be read
 *     yet. A reader that must not repeat work waits until its shards are not among them.
 */
public record Progress(List<CommittedOffset> committed, List<TableShard> unsettled) {
    public Map<TableShard, ShardOffset> byShard() {
        return committed.stream()
                .map(CommittedOffset::next)
                .collect(Collectors.toMap(ShardOffset::place, next -> next));
    }
}
