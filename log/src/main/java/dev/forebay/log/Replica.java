package dev.forebay.log;

/** One node's copy of a replicated log. An id names a data folder: a node that has lost its disk comes back with another. */
public record Replica(String id, String host, int port) {}
