package dev.forebay.tableserver.store;

import dev.forebay.model.batch.ByteRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes for one write to a {@link Store} or a {@link RowStore}. It keeps the arrays that it is given. */
public final class StoreBatch {
    private static final int REMOVE = 0;
    private static final int PUT = 1;
    private static final int BYTES_PER_CHANGE = 64;

    private final List<Change> changes = new ArrayList<>();
    private int bytes;

    /** @param value null to remove the key */
    record Change(byte[] key, byte @Nullable [] value) {}

    public void put(byte[] key, byte[] value) {
        changes.add(new Change(key, value));
        bytes += BYTES_PER_CHANGE + key.length + value.length;
    }

    public void remove(byte[] key) {
        changes.add(new Change(key, null));
        bytes += BYTES_PER_CHANGE + key.length;
    }

    public boolean isEmpty() {
        return changes.isEmpty();
    }

    public int bytes() {
        return bytes;
    }

    /** In the order in which they came. Leaves it empty. */
    List<Change> takeChanges() {
        List<Change> taken = List.copyOf(changes);
        changes.clear();
        bytes = 0;
        return taken;
    }

    /**
     * Spells it as RocksDB spells a batch, which saves a call for each change, and leaves it empty. In the order of the keys,
     * each finds its place from that of the one before.
     */
    byte[] take() {
        changes.sort((one, other) -> Arrays.compareUnsigned(one.key, other.key));
        ByteRun records = new ByteRun().addLittleEndian(0, Long.BYTES).addLittleEndian(changes.size(), Integer.BYTES);
        for (Change change : changes) {
            byte[] value = change.value;
            records.add(value == null ? REMOVE : PUT)
                    .addVarint(change.key.length)
                    .add(change.key);
            if (value != null) {
                records.addVarint(value.length).add(value);
            }
        }
        changes.clear();
        bytes = 0;
        return records.take();
    }
}
