package dev.forebay.tableserver.write;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.OpenBlock;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Chooses the changes of the keys that it was given. It is a Bloom filter, so it also chooses a few other keys: less than
 * one in a billion for up to 4 million keys, and one in a hundred at 50 million.
 */
final class KeyChoice implements LaterWrites.Choice {
    private static final long BITS_PER_KEY = 128;
    private static final long MOST_BITS = 1L << 29;
    private static final int PROBES = 8;

    private final int[] keyIndexes;
    private final long seed = ThreadLocalRandom.current().nextLong();
    private final BitSet bits;
    private final int mask;

    KeyChoice(TableDefinition table, long keys) {
        keyIndexes = table.indexesOf(table.primaryKey());
        long wanted = Math.max(1 << 20, Math.min(MOST_BITS / BITS_PER_KEY, keys) * BITS_PER_KEY);
        mask = (int) (2 * Long.highestOneBit(wanted - 1) - 1);
        bits = new BitSet(mask + 1);
    }

    void addAll(OpenBlock block) {
        for (int row = 0; row < block.rows(); row++) {
            long hash = hash(block, row);
            for (int probe = 0; probe < PROBES; probe++) {
                bits.set(bit(hash, probe));
            }
        }
    }

    @Override
    public Rows among(OpenBlock block, Rows rows) {
        return rows.filter(row -> {
            long hash = hash(block, row);
            int probe = 0;
            while (probe < PROBES && bits.get(bit(hash, probe))) {
                probe++;
            }
            return probe == PROBES;
        });
    }

    private long hash(OpenBlock block, int row) {
        long hash = seed;
        for (int index : keyIndexes) {
            hash = block.columns()[index].hash(row, hash);
        }
        return hash;
    }

    /** Each probe mixes the whole hash anew, or two keys would share all their bits far more often. */
    private int bit(long hash, int probe) {
        long mixed = (hash + probe * 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L;
        return (int) (((mixed ^ (mixed >>> 29)) * 0x94D049BB133111EBL) >>> 32) & mask;
    }
}
