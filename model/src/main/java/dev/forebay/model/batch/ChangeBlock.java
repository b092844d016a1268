package dev.forebay.model.batch;

/** A run of one shard's changes, whose columns are valid until it is closed. Row {@code n} has offset {@code firstOffset() + n}. */
public interface ChangeBlock extends AutoCloseable {
    /** Begin with the table's own, in their order. */
    ColumnView[] columns();

    long firstOffset();

    int rows();

    /** About the memory that it holds. */
    int bytes();

    boolean isDelete(int row);

    /** Whether nothing is left of a change but its offset. */
    boolean isErased(int row);

    /** Whether a reader that keeps each key's latest row must pass it over: a before-image, or what is not listed. */
    boolean isPassedOver(int row);

    long commitMicros(int row);

    @Override
    void close();
}
