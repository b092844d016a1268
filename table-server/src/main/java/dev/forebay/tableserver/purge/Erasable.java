package dev.forebay.tableserver.purge;

import dev.forebay.model.batch.Rows;
import dev.forebay.tableserver.block.BlockRows;

/** Tells which of one shard's changes hold values of deleted rows, for a share of the deletes that fits in memory. */
interface Erasable extends AutoCloseable {
    /** First, in offset order, all the deletes. */
    void noteDeletes(BlockRows deletes);

    /** Then, in offset order, all the changes. */
    Rows among(BlockRows changes);

    @Override
    void close();

    /** One of {@code count} equal shares of all hashes. */
    record Share(int number, int count) {
        boolean has(int hash) {
            // The low bits choose a slot in a hash table, and must stay spread out.
            return (hash >>> 12) % count == number;
        }
    }
}
