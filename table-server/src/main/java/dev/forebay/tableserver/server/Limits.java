package dev.forebay.tableserver.server;

import dev.forebay.tableserver.write.WriteLimits;

/**
 * How far each step behind the log may fall behind, in proportion to the memory that a table server has.
 *
 * @param cacheBytes for blocks in memory
 * @param flushBytes unflushed changes at which a flush starts
 * @param unflushedBytes changes of one table, not yet written to lake files, at which its writers wait
 * @param chunkBytes changes of one shard that a flush merges at a time
 * @param sealBytes growth of the log at which it is sealed into segments and cut
 * @param logBytes unsealed entries at which all writers wait
 * @param logBlocks unsealed blocks at which all writers wait, and the most in one write, since each has a
 *     description on the heap
 * @param idempotencyKeys keys that are remembered at a time
 * @param bulkBytes the size past which a write goes straight to change segments, and not through the log
 */
public record Limits(
        long cacheBytes,
        long flushBytes,
        long unflushedBytes,
        long chunkBytes,
        long sealBytes,
        long logBytes,
        long logBlocks,
        int idempotencyKeys,
        long bulkBytes) {
    private static final long LEAST_ROW_BYTES = 4 << 20;

    public static Limits forMemory(long bytes) {
        int keys = (int) Math.min(bytes / 1024, 10_000_000);
        return new Limits(
                bytes,
                bytes / 3,
                bytes,
                Math.min(bytes / 6, 512L << 20),
                128L << 20,
                8L << 30,
                bytes / 512,
                keys,
                32L << 20);
    }

    /** How far writers may be ahead of sealing. It takes one shard after the other, so its oldest block is twice as far back. */
    long sealLeadBytes() {
        return Math.max(cacheBytes / 2, 2 * sealBytes);
    }

    WriteLimits ofWrites() {
        return new WriteLimits(
                Math.max(LEAST_ROW_BYTES, cacheBytes / 20),
                logBlocks,
                idempotencyKeys,
                bulkBytes,
                unflushedBytes,
                cacheBytes / 4);
    }
}
