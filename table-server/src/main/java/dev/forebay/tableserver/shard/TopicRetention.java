package dev.forebay.tableserver.shard;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.RawTopic;
import dev.forebay.tableserver.segment.Segment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What the compaction of a raw topic asks of its shards, and does to them. The table's monitor guards it. */
public final class TopicRetention {
    private static final Duration GLANCE = Duration.ofMillis(20);

    private final HostedTable table;
    private final List<Shard> shards;

    TopicRetention(HostedTable table, List<Shard> shards) {
        this.table = table;
        this.shards = shards;
    }

    /** The segments that are old enough to be compacted, oldest first. */
    public List<Segment> aged(int shard, long nowMicros) {
        synchronized (table) {
            Duration age = RawTopic.compactedAfter(table.definition().options());
            return shards.get(shard).aged(nowMicros - TimeUnit.MICROSECONDS.convert(age), Long.MAX_VALUE);
        }
    }

    /** As {@link ShardImage#cleanOffset}. */
    public long cleanOffset(int shard) {
        synchronized (table) {
            return shards.get(shard).cleanOffset();
        }
    }

    public void cleanedBefore(int shard, long offset) {
        synchronized (table) {
            shards.get(shard).cleanedBefore(offset);
        }
    }

    /** From here on, no change has expired and none was compacted away. */
    public Position intact() {
        synchronized (table) {
            return table.position(Shard::intactOffset);
        }
    }

    /** False if something holds the old segment's changes for too long, or if it is no longer listed. */
    public boolean replace(Segment old, Segment compacted, Duration maxWait) {
        long deadlineNanos = System.nanoTime() + maxWait.toNanos();
        synchronized (table) {
            // In short waits, since a hold that ends wakes nobody.
            while (!Waits.until(table, () -> table.heldOffset(old.shard()) >= old.endOffset(), GLANCE)) {
                if (System.nanoTime() - deadlineNanos > 0) {
                    return false;
                }
            }
            if (table.isGone() || !shards.get(old.shard()).compact(old, compacted)) {
                return false;
            }
        }
        table.segments().markUntidy();
        return true;
    }
}
