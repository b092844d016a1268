package dev.forebay.gateway.kafka.fetch;

import dev.forebay.model.batch.ChangeBlock;

/** Gives a table's changes the form of records. It holds no memory between calls. */
interface RecordEncoder {
    long MICROS_PER_MILLI = 1000;

    /** Writes some rows of a block until the buffer is full, and gives the first that it did not deal with. */
    int encode(ChangeBlock block, int from, int to, RecordBuffer out);

    static long millis(long micros) {
        return Math.floorDiv(micros, MICROS_PER_MILLI);
    }
}
