package dev.forebay.faults.history;

/** A line of a table's incremental view. */
public record Change(Entry entry, int shard, long offset) {
    /** Where a change lies. */
    record Place(Table table, int shard, long offset) {}

    Place place() {
        return new Place(entry.table(), shard, offset);
    }

    @Override
    public String toString() {
        return entry + " at " + shard + ":" + offset;
    }
}
