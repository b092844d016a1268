package dev.forebay.faults.history;

import java.util.List;
import java.util.Map;

/**
 * Both views of every table, read when all clients have stopped.
 *
 * @param copied by shard, the offsets of the group that copies the events
 */
public record Contents(List<Entry> snapshot, List<Change> changes, Map<Integer, Long> copied) {}
