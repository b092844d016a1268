package dev.forebay.tableserver.shard;

import static java.util.Objects.requireNonNull;

import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.segment.Segment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where one shard's changes are. Up to the sealed offset all are in segments. After it they are in blocks, and in the
 * segments that markers have put between those. Sealed blocks stay listed while they are in memory and unflushed. Its
 * table's lock guards it.
 */
final class Shard {
    private final NavigableMap<Long, Segment> segments = new TreeMap<>();
    private final List<Block> blocks = new ArrayList<>();
    private long sealedOffset;
    private long nextOffset;
    private long flushedOffset;
    private long expiredThroughMicros;
    private long cleanOffset;

    Shard(ShardImage image, long flushedOffset) {
        image.segments().forEach(this::list);
        sealedOffset = image.sealedOffset();
        nextOffset = sealedOffset;
        expiredThroughMicros = image.expiredThroughMicros();
        cleanOffset = image.cleanOffset();
        this.flushedOffset = flushedOffset;
    }

    long earliestOffset() {
        return segments.isEmpty() ? sealedOffset : Math.min(sealedOffset, segments.firstKey());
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

    Collection<Segment> segments() {
        return segments.values();
    }

    void append(Block block, long commit, long timeMicros) {
        block.commitAt(nextOffset, commit, timeMicros);
        blocks.add(block);
        nextOffset = block.endOffset();
    }

    void append(Segment segment) {
        list(segment.startingAt(nextOffset));
        nextOffset += segment.rows();
    }

    /** In place of any segment with the same offsets. */
    void list(Segment segment) {
        segments.put(segment.firstOffset(), segment);
    }

    /** Of an offset that is kept. */
    Location locate(long offset) {
        Map.Entry<Long, Segment> floor = segments.floorEntry(offset);
        return new Location(
                blockAt(offset), floor != null && offset < floor.getValue().endOffset() ? floor.getValue() : null);
    }

    /** Where the run of unsealed blocks ends: at the next segment, or else at {@code limit}. */
    long endOfUnsealedRun(long limit) {
        Long next = segments.ceilingKey(sealedOffset);
        return next == null ? limit : Math.min(limit, next);
    }

    /** The segment starts at the sealed offset. */
    void sealed(Segment segment, BlockCache cache) {
        list(segment);
        sealedOffset = segment.endOffset();
        release(cache);
    }

    void flushed(long offset, BlockCache cache) {
        flushedOffset = Math.max(flushedOffset, offset);
        release(cache);
    }

    /** The oldest segments that are sealed, flushed, before {@code heldOffset}, and last written before a time. */
    List<Segment> aged(long beforeMicros, long heldOffset) {
        long limit = Math.min(sealedOffset, Math.min(flushedOffset, heldOffset));
        return segments.values().stream()
                .takeWhile(segment -> segment.lastTimeMicros() < beforeMicros && segment.endOffset() <= limit)
                .toList();
    }

    /** Forgets the segments that are {@link #aged}. */
    boolean expire(long beforeMicros, long heldOffset) {
        List<Segment> aged = aged(beforeMicros, heldOffset);
        for (Segment segment : aged) {
            expiredThroughMicros = Math.max(expiredThroughMicros, segment.lastTimeMicros());
            segments.remove(segment.firstOffset());
        }
        return !aged.isEmpty();
    }

    /** False unless {@code old} is listed. */
    boolean compact(Segment old, Segment compacted) {
        if (!segments.replace(old.firstOffset(), old, compacted)) {
            return false;
        }
        expiredThroughMicros = Math.max(expiredThroughMicros, old.lastTimeMicros());
        return true;
    }

    long cleanOffset() {
        return cleanOffset;
    }

    /** Also joins neighbours that are emptied, so that the list grows with the keys and not with time. */
    void cleanedBefore(long offset) {
        cleanOffset = offset;
        Segment previous = null;
        for (Segment segment : List.copyOf(segments.headMap(offset).values())) {
            if (previous != null && previous.isEmptied() && segment.isEmptied()) {
                segments.remove(segment.firstOffset());
                previous = segment.emptiedFrom(previous.firstOffset());
                list(previous);
            } else {
                previous = segment;
            }
        }
    }

    long intactOffset() {
        return aged(expiredThroughMicros + 1, Long.MAX_VALUE).stream()
                .mapToLong(Segment::endOffset)
                .max()
                .orElse(earliestOffset());
    }

    boolean hasUnsealedBefore(long micros) {
        if (sealedOffset == nextOffset) {
            return false;
        }
        Block first = blockAt(sealedOffset);
        return (first != null
                        ? first.timeMicros()
                        : requireNonNull(segments.get(sealedOffset)).lastTimeMicros())
                < micros;
    }

    long memoryBytes(BlockCache cache) {
        return blocks.stream()
                .filter(cache::holds)
                .mapToLong(BlockCache::weight)
                .sum();
    }

    ShardImage image() {
        return new ShardImage(
                sealedOffset,
                expiredThroughMicros,
                cleanOffset,
                List.copyOf(segments.headMap(sealedOffset).values()));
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

    private @Nullable Block blockAt(long offset) {
        int low = 0;
        int high = blocks.size() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            Block block = blocks.get(middle);
            if (offset < block.firstOffset()) {
                high = middle - 1;
            } else if (offset >= block.endOffset()) {
                low = middle + 1;
            } else {
                return block;
            }
        }
        return null;
    }
}
