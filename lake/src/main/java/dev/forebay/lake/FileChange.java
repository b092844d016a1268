package dev.forebay.lake;

import dev.forebay.model.batch.BatchStream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * A change that was made with files, and the rows that tell of it in the incremental view.
 *
 * <p>Each stream is asked for at most once, and is closed by its reader. They have the layout of {@code
 * ArrowSchemas.forMerge} with all of the snapshot's columns. On an append table the offset column holds a shard: that of
 * a removed row's insert where its record key tells it, and else 0. On a keyed table it means nothing.
 */
public interface FileChange extends AutoCloseable {
    /** Complete once both streams have been read. */
    LakeEdit edit();

    /**
     * The changes that the edit carries out, so that no scan or flush needs them. On an append table: whole rows, the
     * deletes first. On a keyed table: for each forgotten key, live or deleted, a delete that holds only the key.
     */
    BatchStream settled(BufferAllocator allocator);

    /**
     * The changes that follow those, and that are merged and flushed as any write is. Each key comes at most once. A
     * delete with NULL for its ordering value takes that of the row it removes. An append table has only inserts here.
     */
    BatchStream toFlush(BufferAllocator allocator);

    /** Staged files stay. Cleaning removes those that no logged edit names. */
    @Override
    void close();
}
