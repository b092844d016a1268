package dev.forebay.log;

/**
 * Where an entry is.
 *
 * @param index from 1, rising by 1
 * @param position known only to the log that gave it
 */
public record LogAddress(long index, long position) {}
