package dev.forebay.model.plan;

/**
 * Estimates for an optimizer, never an answer.
 *
 * @param rows counts a key once for each of its changes that is not yet compacted
 * @param bytes of all columns, as they are stored
 */
public record Statistics(long rows, long bytes) {}
