package dev.forebay.log;

/**
 * Where an entry is.
 *
 * @param index positive, and greater than that of every earlier entry
 * @param position known only to the log that gave it
 */
public record LogAddress(long index, long position) {}
