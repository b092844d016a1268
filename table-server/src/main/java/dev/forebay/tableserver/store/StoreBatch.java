package dev.forebay.tableserver.store;

import dev.forebay.model.batch.ByteRun;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Changes that a {@link Store} takes together. They are spelled as RocksDB spells a batch, which saves a call for each. */
public final class StoreBatch {
    private static final byte[] HEADER = new byte[Long.BYTES + Integer.BYTES];
    private static final int REMOVE = 0;
    private static final int PUT = 1;

    private final ByteRun records = new ByteRun().add(HEADER);
    private int count;

    public void put(byte[] key, byte[] value) {
        records.add(PUT).addVarint(key.length).add(key).addVarint(value.length).add(value);
        count++;
    }

    public void remove(byte[] key) {
        records.add(REMOVE).addVarint(key.length).add(key);
        count++;
    }

    public boolean isEmpty() {
        return count == 0;
    }

    public int bytes() {
        return records.length();
    }

    /** Leaves it empty. */
    byte[] take() {
        byte[] spelled = records.take();
        ByteBuffer.wrap(spelled).order(ByteOrder.LITTLE_ENDIAN).putInt(Long.BYTES, count);
        records.add(HEADER);
        count = 0;
        return spelled;
    }
}
