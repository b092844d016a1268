package dev.forebay.tableserver.index;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.tableserver.read.ShardCursor;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * Where keys may be among the changes of one shard that an index lacks, by their hashes. Without it each look-up would
 * search them all, and so take the more time from the index the further that is behind.
 */
final class RecentKeys {
    private static final int NONE = -1;
    private static final int FIRST_SIZE = 1024;

    private final long first;
    private final int schemaVersion;
    private long end;
    private int count;

    /** For each change its key's hash, its offset less the first, and the change before it in its bucket. */
    private int[] hashes = new int[FIRST_SIZE];

    private int[] places = new int[FIRST_SIZE];
    private int[] earlier = new int[FIRST_SIZE];
    private int[] latest = emptyBuckets(FIRST_SIZE);

    RecentKeys(long first, int schemaVersion) {
        this.first = first;
        this.schemaVersion = schemaVersion;
        end = first;
    }

    /** False also once the index has taken most of its changes, so that a new one, with only the rest, bounds the memory. */
    boolean suits(long from, long to, KeyedShape shape) {
        return schemaVersion == shape.table().schemaVersion() && from >= first && from - first <= to - from;
    }

    /**
     * The offsets in a range at which some keys may have changed, in order.
     *
     * @param changesFrom reads the shard from an offset to the end of the range
     */
    synchronized long[] offsetsOf(
            int[] wanted, long from, long to, KeyedShape shape, LongFunction<ShardCursor> changesFrom) {
        if (end < to) {
            int before = count;
            try {
                SomeChanges.forEach(changesFrom.apply(end), changes -> add(changes, shape));
            } catch (RuntimeException | Error failure) {
                count = before;
                link(hashes.length);
                throw failure;
            }
            end = to;
        }
        LongStream.Builder found = LongStream.builder();
        for (int hash : wanted) {
            int nth = latest[hash & (latest.length - 1)];
            for (; nth != NONE && first + places[nth] >= from; nth = earlier[nth]) {
                if (hashes[nth] == hash && first + places[nth] < to) {
                    found.add(first + places[nth]);
                }
            }
        }
        return found.build().sorted().distinct().toArray();
    }

    private void add(SomeChanges changes, KeyedShape shape) {
        int[] added = KeyIndex.hashes(ColumnView.pick(changes.columns(), shape.keyIndexes()), changes.rows());
        if (count + added.length > hashes.length) {
            link(2 * Integer.highestOneBit(count + added.length));
        }
        long firstOfBlock = requireNonNull(changes.block()).firstOffset();
        for (int nth = 0; nth < added.length; nth++) {
            hashes[count] = added[nth];
            places[count] = Math.toIntExact(firstOfBlock + changes.rows().get(nth) - first);
            enter(count++);
        }
    }

    /** Fills the buckets anew, with room for so many changes. */
    private void link(int size) {
        hashes = Arrays.copyOf(hashes, size);
        places = Arrays.copyOf(places, size);
        earlier = new int[size];
        latest = emptyBuckets(size);
        for (int nth = 0; nth < count; nth++) {
            enter(nth);
        }
    }

    private void enter(int nth) {
        int bucket = hashes[nth] & (latest.length - 1);
        earlier[nth] = latest[bucket];
        latest[bucket] = nth;
    }

    private static int[] emptyBuckets(int changes) {
        int[] buckets = new int[changes / 4];
        Arrays.fill(buckets, NONE);
        return buckets;
    }
}
