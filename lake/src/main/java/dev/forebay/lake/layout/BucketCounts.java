package dev.forebay.lake.layout;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * How many buckets each partition of a keyed table has.
 *
 * @param usual the count of every partition that is not listed, and so of one that a stock writer starts
 */
public record BucketCounts(int usual, Map<String, Integer> byPartition) {
    public BucketCounts {
        byPartition = Map.copyOf(byPartition);
    }

    public int of(String partitionPath) {
        return byPartition.getOrDefault(partitionPath, usual);
    }

    public BucketCounts with(String partitionPath, int buckets) {
        Map<String, Integer> next = new HashMap<>(byPartition);
        next.put(partitionPath, buckets);
        return new BucketCounts(usual, next);
    }

    public BucketCounts without(Set<String> partitionPaths) {
        Map<String, Integer> next = new HashMap<>(byPartition);
        next.keySet().removeAll(partitionPaths);
        return new BucketCounts(usual, next);
    }

    /** Only right once no partition that holds a file has fewer. */
    public BucketCounts atLeast(int buckets) {
        Map<String, Integer> next = new HashMap<>(byPartition);
        next.values().removeIf(count -> count <= buckets);
        return new BucketCounts(buckets, next);
    }
}
