package dev.forebay.tableserver.shard;

import dev.forebay.tableserver.segment.Segment;
import java.util.List;

/**
 * A shard as a checkpoint keeps it.
 *
 * @param expiredThroughMicros the time of the last change that retention removed
 */
public record ShardImage(long sealedOffset, long expiredThroughMicros, List<Segment> segments) {
    static final ShardImage EMPTY = new ShardImage(0, Long.MIN_VALUE, List.of());
}
