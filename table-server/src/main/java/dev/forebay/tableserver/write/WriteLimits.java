package dev.forebay.tableserver.write;

/**
 * What a table server's memory allows a write.
 *
 * @param blocks the most in one write
 * @param idempotencyKeys the most that are remembered at a time
 */
public record WriteLimits(long rowBytes, long blocks, int idempotencyKeys) {}
