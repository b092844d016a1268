package dev.forebay.tableserver.write;

/**
 * What a table server's memory allows a write.
 *
 * @param blocks the most in one write
 * @param idempotencyKeys the most that are remembered at a time
 * @param bulkBytes the size past which a write goes straight to change segments
 * @param waitingBulkBytes such segments that no flush has taken up, at which the next large write waits
 * @param dedupBytes for the keys of all dedup windows
 */
public record WriteLimits(
        long rowBytes, long blocks, int idempotencyKeys, long bulkBytes, long waitingBulkBytes, long dedupBytes) {}
