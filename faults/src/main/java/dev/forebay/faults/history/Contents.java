package dev.forebay.faults.history;

import java.util.List;

/** Both views of every table, read when all clients have stopped. */
public record Contents(List<Entry> snapshot, List<Change> changes) {}
