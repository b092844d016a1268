package dev.forebay.tableserver.dedup;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import java.security.SecureRandom;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * 128 bits for the key of each row of a block. The hash has a secret that never leaves the process, so no writer can
 * choose two keys that share them.
 *
 * @param keyed the rows that have a key, which one with a NULL in it has not
 */
record Fingerprints(long[] highs, long[] lows, Rows keyed) {
    private static final long[] SECRET = new SecureRandom().longs(2).toArray();

    /** @param key the places of its columns in the block */
    static Fingerprints of(ColumnView[] block, List<Layout> layouts, int[] key, Rows rows) {
        ColumnView[] columns = ColumnView.pick(block, key);
        boolean[] varying = new boolean[key.length];
        Rows keyed = rows;
        for (int i = 0; i < key.length; i++) {
            ColumnView column = columns[i];
            varying[i] = layouts.get(key[i]).kind() == Layout.Kind.BYTES;
            keyed = column.nulls() == 0 ? keyed : keyed.filter(row -> !column.isNull(row));
        }
        Fingerprints prints = new Fingerprints(new long[block[0].rows()], new long[block[0].rows()], keyed);
        SipHash hash = new SipHash(SECRET[0], SECRET[1]);
        for (int nth = 0; nth < keyed.count(); nth++) {
            int row = keyed.get(nth);
            hash.start();
            for (int i = 0; i < columns.length; i++) {
                if (varying[i]) {
                    addBytes(hash, columns[i].bytesAddress(row), columns[i].length(row));
                } else {
                    hash.add(columns[i].getLong(row));
                    hash.add(columns[i].low(row));
                }
            }
            prints.highs[row] = hash.firstHalf();
            prints.lows[row] = hash.secondHalf();
        }
        return prints;
    }

    /** The length comes first, so that no two keys give the same words. */
    private static void addBytes(SipHash hash, long address, int length) {
        hash.add(length);
        int at = 0;
        for (; at + Long.BYTES <= length; at += Long.BYTES) {
            hash.add(MemoryUtil.getLong(address + at));
        }
        long tail = 0;
        for (; at < length; at++) {
            tail = (tail << 8) | (MemoryUtil.getByte(address + at) & 0xFF);
        }
        hash.add(tail);
    }
}
