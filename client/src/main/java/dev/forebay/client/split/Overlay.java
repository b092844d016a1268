package dev.forebay.client.split;

import dev.forebay.model.batch.BatchStream;
import java.util.BitSet;

/** What turns a split's base range into its rows. For one thread at a time. */
public interface Overlay extends AutoCloseable {
    /** The base rows to leave out. Bit 0 is the range's first row. The engine applies the filters to the rest. */
    BitSet skipped();

    /** The rows to add, already filtered. The overlay closes it. */
    BatchStream newerRows();

    @Override
    void close();
}
