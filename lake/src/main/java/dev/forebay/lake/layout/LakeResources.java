package dev.forebay.lake.layout;

import dev.forebay.lake.duckdb.EmbeddedDuckDb;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.ParquetCache;
import java.time.Clock;
import org.apache.arrow.memory.BufferAllocator;

/**
 * What all the tables of one lake share.
 *
 * @param compactionDuckDb apart from the other, because a large merge takes all the memory that it finds
 */
public record LakeResources(
        DurableFiles files,
        ParquetCache cache,
        EmbeddedDuckDb duckDb,
        EmbeddedDuckDb compactionDuckDb,
        BufferAllocator allocator,
        Clock clock) {
    public LakeResources with(DurableFiles other) {
        return new LakeResources(other, cache, duckDb, compactionDuckDb, allocator, clock);
    }
}
