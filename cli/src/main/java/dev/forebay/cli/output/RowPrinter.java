package dev.forebay.cli.output;

import java.io.IOException;

/** Prints a stream of batches in one {@link Format}, holding back only a bounded number of rows. */
public interface RowPrinter {
    /** Takes the rows that the batch now holds. */
    void printBatch() throws IOException;

    /** Hands every row that it has taken to the reader. */
    void flush() throws IOException;

    /** Ends the output, and flushes it. */
    default void finish() throws IOException {
        flush();
    }
}
