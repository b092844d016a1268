package dev.forebay.tableserver.shard;

import dev.forebay.tableserver.segment.Segment;
import java.util.List;

/**
 * A shard as a checkpoint keeps it.
 *
 * @param expiredThroughMicros the time of the last change that retention or compaction removed
 * @param cleanOffset before it, a compacted topic has at most one record of each key
 */
public record ShardImage(long sealedOffset, long expiredThroughMicros, long cleanOffset, List<Segment> segments) {
    static final ShardImage EMPTY = new ShardImage(0, Long.MIN_VALUE, 0, List.of());
}
