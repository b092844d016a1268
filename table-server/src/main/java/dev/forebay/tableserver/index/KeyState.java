package dev.forebay.tableserver.index;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.merge.MergeRule;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table holds for one key: its row or its tombstone, and where rows move, also a tombstone in each partition that
 * it has left. A table with no ordering column has no tombstones.
 */
public final class KeyState {
    private static final byte LIVE = 0;
    private static final byte DELETED = 1;
    private static final byte IN_DOUBT = 2;

    private final List<Entry> entries = new ArrayList<>(1);

    /** @param micros when a tombstone was made; 0 if that is not known */
    private record Entry(byte status, Cells row, long micros) {}

    /** What a stored change does. */
    public enum Effect {
        UPSERT,
        DELETE,
        FORGET
    }

    public static KeyState decode(byte @Nullable [] stored) {
        KeyState state = new KeyState();
        if (stored == null) {
            return state;
        }
        ByteBuffer in = ByteBuffer.wrap(stored);
        while (in.hasRemaining()) {
            byte status = in.get();
            long micros = status == LIVE ? 0 : in.getLong();
            int end = status == LIVE ? stored.length : in.getInt() + in.position();
            state.entries.add(new Entry(status, new Cells(stored, in.position(), end), micros));
            in.position(end);
        }
        return state;
    }

    /** The one row comes last, so it needs no length. */
    public byte[] encode(ByteRun scratch) {
        for (Entry entry : entries) {
            if (entry.status != LIVE) {
                byte[] row = entry.row.toBytes();
                scratch.add(entry.status).addBigEndian(entry.micros);
                scratch.addLittleEndian(Integer.reverseBytes(row.length), Integer.BYTES)
                        .add(row);
            }
        }
        Cells live = row();
        return (live == null ? scratch : scratch.add(LIVE).add(live.toBytes())).take();
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Null if the key has none. */
    public @Nullable Cells row() {
        Cells found = null;
        for (Entry entry : entries) {
            found = entry.status == LIVE ? entry.row : found;
        }
        return found;
    }

    /** Its row, or else its tombstone with the greatest ordering value. */
    public @Nullable Cells winner(KeyedShape shape) {
        Cells found = row();
        return found != null
                ? found
                : entries.stream().map(Entry::row).max(shape::compareOrdering).orElse(null);
    }

    /** Its row or tombstone in the partition of another row. */
    public @Nullable Cells in(KeyedShape shape, Cells placed) {
        int place = placeOf(shape, placed);
        return place < 0 ? null : entries.get(place).row;
    }

    public boolean hasRowIn(KeyedShape shape, Cells placed) {
        int place = placeOf(shape, placed);
        return place >= 0 && entries.get(place).status == LIVE;
    }

    /** Whether a late row has met a tombstone that the lake may have dropped, so that only the lake can tell which stands. */
    boolean isInDoubt() {
        return entries.size() == 1 && entries.get(0).status == IN_DOUBT;
    }

    /** The merge rule, for a change that comes after all those before. */
    public void apply(KeyedShape shape, Cells change, Effect effect, long micros) {
        int place = placeOf(shape, change);
        Entry held = place < 0 ? null : entries.get(place);
        boolean removes = effect == Effect.FORGET || (effect == Effect.DELETE && !shape.hasOrderingValue(change));
        if (held != null
                && !removes
                && !shape.isResolved()
                && !MergeRule.laterWins(shape.compareOrdering(change, held.row))) {
            if (effect == Effect.UPSERT
                    && held.status == DELETED
                    && micros - held.micros > shape.tombstoneMicros() / 2) {
                entries.set(place, new Entry(IN_DOUBT, held.row, held.micros));
            }
            return;
        }
        if (held != null) {
            entries.remove(place);
        }
        if (effect == Effect.UPSERT) {
            entries.add(new Entry(LIVE, change, 0));
        } else if (!removes) {
            entries.add(new Entry(DELETED, shape.tombstone(change, change), micros));
        }
    }

    private int placeOf(KeyedShape shape, Cells row) {
        for (int place = 0; place < entries.size(); place++) {
            if (shape.inSamePartition(entries.get(place).row, row)) {
                return place;
            }
        }
        return -1;
    }
}
