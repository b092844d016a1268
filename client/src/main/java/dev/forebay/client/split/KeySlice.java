package dev.forebay.client.split;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import java.util.List;

/** The keys whose hash begins with the {@code bits} bits of {@code number}. They are the same in every process. */
record KeySlice(int bits, int number) {
    static final int MOST_BITS = 10;

    private static final long SEED = 0x6A09E667F3BCC909L;

    List<KeySlice> halves() {
        return List.of(new KeySlice(bits + 1, 2 * number), new KeySlice(bits + 1, 2 * number + 1));
    }

    Rows among(ColumnView[] keys, Rows rows) {
        if (bits == 0) {
            return rows;
        }
        return rows.filter(row -> {
            long hash = SEED;
            for (ColumnView key : keys) {
                hash = key.hash(row, hash);
            }
            return hash >>> (Long.SIZE - bits) == number;
        });
    }
}
