package dev.forebay.model.consumers;

/** An offset, and when it was committed. */
public record CommittedOffset(ShardOffset next, long atMicros) {}
