package dev.forebay.model.consumers;

import dev.forebay.model.table.TableName;
import java.util.Optional;

/**
 * A shard that a group reads, or has read.
 *
 * @param end empty while the table's owner does not answer
 */
public record ShardLag(
        Roster group,
        TableName table,
        int shard,
        Optional<CommittedOffset> committed,
        Optional<Long> end,
        Optional<GroupMember> reader) {
    /** The changes past the committed offset. */
    public Optional<Long> lag() {
        return committed.flatMap(
                done -> end.map(last -> Math.max(0, last - done.next().offset())));
    }
}
