package dev.forebay.tableserver.shard;

import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Where one shard's changes are. Offsets run without a gap through its segments and then its unsealed blocks; sealed
 * blocks stay listed while they are in memory and unflushed. Its table's lock guards it.
 */
final class Shard {
    private final List<Segment> segments;
    private final List<Block> blocks = new ArrayList<>();
    private long sealedOffset;
    private long nextOffset;
    private long flushedOffset;
    private long expiredThroughMicros;

    Shard(ShardImage image, long flushedOffset) {
        segments = new ArrayList<>(image.segments());
        sealedOffset = image.sealedOffset();
        nextOffset = sealedOffset;
        expiredThroughMicros = image.expiredThroughMicros();
        this.flushedOffset = flushedOffset;
    }

    long earliestOffset() {
        return segments.isEmpty() ? sealedOffset : segments.get(0).firstOffset();
    }

    long sealedOffset() {
        return sealedOffset;
    }

    long flushedOffset() {
        return flushedOffset;
    }

    long nextOffset() {
        return nextOffset;
    }

    long expiredThroughMicros() {
        return expiredThroughMicros;
    }

    void append(Block block, long commit, long timeMicros) {
        block.commitAt(nextOffset, commit, timeMicros);
        blocks.add(block);
        nextOffset = block.endOffset();
    }

    /** Of an offset that is kept. */
    Location locate(long offset) {
        boolean listed = !blocks.isEmpty() && blocks.get(0).firstOffset() <= offset;
        return new Location(
                listed ? holder(blocks, Block::firstOffset, offset) : null,
                offset < sealedOffset ? holder(segments, Segment::firstOffset, offset) : null);
    }

    void sealed(Segment segment, BlockCache cache) {
        segments.add(segment);
        sealedOffset = segment.endOffset();
        release(cache);
    }

    void flushed(long offset, BlockCache cache) {
        flushedOffset = Math.max(flushedOffset, offset);
        release(cache);
    }

    /** Forgets the oldest segments that are flushed, before {@code heldOffset}, and last written before a time. */
    boolean expire(long beforeMicros, long heldOffset) {
        int count = 0;
        while (count < segments.size()
                && segments.get(count).lastTimeMicros() < beforeMicros
                && segments.get(count).endOffset() <= Math.min(flushedOffset, heldOffset)) {
            expiredThroughMicros = segments.get(count++).lastTimeMicros();
        }
        segments.subList(0, count).clear();
        return count > 0;
    }

    boolean hasUnsealedBefore(long micros) {
        return sealedOffset < nextOffset
                && holder(blocks, Block::firstOffset, sealedOffset).timeMicros() < micros;
    }

    long memoryBytes(BlockCache cache) {
        return blocks.stream()
                .filter(cache::holds)
                .mapToLong(BlockCache::weight)
                .sum();
    }

    ShardImage image() {
        return new ShardImage(sealedOffset, expiredThroughMicros, List.copyOf(segments));
    }

    void clear(BlockCache cache) {
        blocks.forEach(cache::remove);
        blocks.clear();
    }

    private void release(BlockCache cache) {
        int count = 0;
        for (Block block : blocks) {
            if (block.endOffset() > sealedOffset || (block.endOffset() > flushedOffset && cache.holds(block))) {
                break;
            }
            cache.remove(block);
            count++;
        }
        blocks.subList(0, count).clear();
    }

    private static <T> T holder(List<T> runs, ToLongFunction<T> firstOffset, long offset) {
        int low = 0;
        int high = runs.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (firstOffset.applyAsLong(runs.get(middle)) <= offset) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return runs.get(low);
    }
}
