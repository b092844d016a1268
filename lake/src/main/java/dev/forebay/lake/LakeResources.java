package dev.forebay.lake;

import java.time.Clock;
import org.apache.arrow.memory.BufferAllocator;

/** What all the tables of one lake share. */
record LakeResources(
        DurableFiles files, ParquetCache cache, EmbeddedDuckDb duckDb, BufferAllocator allocator, Clock clock) {}
