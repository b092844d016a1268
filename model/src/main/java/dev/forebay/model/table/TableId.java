package dev.forebay.model.table;

/** A table's identity. It is never used again, so a new table under an old name shares nothing with the old one. */
public record TableId(long value) {
    @Override
    public String toString() {
        return Long.toString(value);
    }
}
