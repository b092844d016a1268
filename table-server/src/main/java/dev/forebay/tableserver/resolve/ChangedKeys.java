package dev.forebay.tableserver.resolve;

import dev.forebay.model.batch.ByteKey;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.tableserver.index.KeyLookups;
import dev.forebay.tableserver.index.KeyState;
import dev.forebay.tableserver.store.Store;
import dev.forebay.tableserver.store.StoreBatch;
import dev.forebay.tableserver.store.Stores;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The states that one write has given its keys so far, laid over the table's. Those of a large write spill to disk. */
final class ChangedKeys implements AutoCloseable {
    private static final long MEMORY_BYTES = 32 << 20;
    private static final int BYTES_PER_KEY = 320;

    private final KeyLookups table;
    private final Stores stores;
    private final ByteRun scratch = new ByteRun();
    private final Map<ByteKey, KeyState> states = new HashMap<>();
    private long bytes;
    private @Nullable Store spilled;

    ChangedKeys(KeyLookups table, Stores stores) {
        this.table = table;
        this.stores = stores;
    }

    /** The state of each row's key, to be changed in place until the next call. Rows of one key share theirs. */
    KeyState[] statesOf(List<Cells> rows) {
        if (bytes > MEMORY_BYTES) {
            spill();
        }
        ByteKey[] keys = new ByteKey[rows.size()];
        List<byte[]> unknown = new ArrayList<>();
        List<Cells> unknownRows = new ArrayList<>();
        KeyState pending = new KeyState();
        for (int nth = 0; nth < keys.length; nth++) {
            keys[nth] = new ByteKey(table.shape().keyOf(rows.get(nth), scratch));
            if (states.putIfAbsent(keys[nth], pending) == null) {
                unknown.add(keys[nth].bytes());
                unknownRows.add(rows.get(nth));
            }
        }
        load(unknown, unknownRows);
        KeyState[] found = new KeyState[keys.length];
        for (int nth = 0; nth < keys.length; nth++) {
            found[nth] = states.get(keys[nth]);
        }
        return found;
    }

    /** Counts a row that a state has taken. */
    void weigh(int rowBytes) {
        bytes += rowBytes;
    }

    @Override
    public void close() {
        if (spilled != null) {
            spilled.destroy();
        }
    }

    private void load(List<byte[]> keys, List<Cells> rows) {
        List<byte @Nullable []> own = spilled == null ? List.of() : spilled.getAll(keys);
        List<byte[]> untouched = new ArrayList<>();
        List<Cells> untouchedRows = new ArrayList<>();
        for (int nth = 0; nth < keys.size(); nth++) {
            if (!own.isEmpty() && own.get(nth) != null) {
                keep(keys.get(nth), KeyState.decode(own.get(nth)));
            } else {
                untouched.add(keys.get(nth));
                untouchedRows.add(rows.get(nth));
            }
        }
        List<KeyState> stored = untouched.isEmpty() ? List.of() : table.statesOf(untouched, untouchedRows);
        for (int nth = 0; nth < stored.size(); nth++) {
            keep(untouched.get(nth), stored.get(nth));
        }
    }

    private void keep(byte[] key, KeyState state) {
        states.put(new ByteKey(key), state);
        Cells row = state.row();
        bytes += BYTES_PER_KEY + key.length + (row == null ? 0 : row.bytes());
    }

    private void spill() {
        spilled = spilled != null ? spilled : stores.openTemporary();
        StoreBatch batch = new StoreBatch();
        states.forEach((key, state) -> batch.put(key.bytes(), state.encode(scratch)));
        spilled.write(batch);
        states.clear();
        bytes = 0;
    }
}
