package dev.forebay.faults.history;

/** A row, or the delete of one. No two writes hold equal entries, so whatever is read names the write that it came from. */
public record Entry(Table table, long key, long value) {
    private static final long DELETED = -1;

    public static Entry deleteOf(Table table, long key) {
        return new Entry(table, key, DELETED);
    }

    public boolean isDelete() {
        return value == DELETED;
    }

    @Override
    public String toString() {
        return table + "[" + key + "]=" + (isDelete() ? "deleted" : Long.toString(value));
    }
}
