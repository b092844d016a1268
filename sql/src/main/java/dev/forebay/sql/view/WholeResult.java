package dev.forebay.sql.view;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.view.flow.ViewRows;
import dev.forebay.tableserver.ViewAccess;
import dev.forebay.tableserver.store.Store;
import dev.forebay.tableserver.store.StoreBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a view is to hold, on disk. Only how that differs from what it holds is written to it. */
final class WholeResult implements ViewRows.Target, AutoCloseable {
    private static final int BATCH_BYTES = 2 << 20;
    private static final byte[] NEW = {1};
    private static final byte[] OLD = {2};

    private final ViewAccess server;
    private final Runnable check;
    private final Store store;
    private final StoreBatch batch = new StoreBatch();
    private final ByteRun scratch = new ByteRun();

    WholeResult(ViewAccess server, Runnable check) {
        this.server = server;
        this.check = check;
        store = server.stores().openTemporary();
    }

    @Override
    public void change(byte[] key, @Nullable Cells before, @Nullable Cells after) {
        keep(NEW, key, after);
    }

    /**
     * @param next the columns of the result, which {@code present} is about to get
     * @return the position of the view that the changes lead on from
     */
    Position writeDifference(TableDefinition present, TableDefinition next, ViewAccess.Write write) {
        List<Integer> ids = present.columns().stream().map(Column::id).toList();
        int[] places = next.columns().stream()
                .mapToInt(column -> ids.contains(column.id()) ? ids.indexOf(column.id()) : ids.size())
                .toArray();
        int key = present.indexOf(present.primaryKey().get(0));
        Position read = server.read(present, (row, deleted) -> {
            row.copy(places, scratch);
            Cells mapped = new Cells(scratch.take());
            keep(OLD, row.getBytes(key), deleted ? null : mapped);
        });
        store.write(batch);
        compare(OLD, NEW, (before, after) -> {
            if (after == null || !Arrays.equals(before, after)) {
                write.change(new Cells(before), after == null ? null : new Cells(after));
            }
        });
        compare(NEW, OLD, (after, before) -> {
            if (before == null) {
                write.change(null, new Cells(after));
            }
        });
        return read;
    }

    @Override
    public void close() {
        store.destroy();
    }

    private interface Comparison {
        void take(byte[] row, byte @Nullable [] other);
    }

    private void compare(byte[] side, byte[] otherSide, Comparison comparison) {
        List<byte[]> keys = new ArrayList<>();
        List<byte[]> rows = new ArrayList<>();
        long[] bytes = {0};
        Runnable lookUp = () -> {
            check.run();
            List<byte @Nullable []> others = store.getAll(keys);
            for (int nth = 0; nth < rows.size(); nth++) {
                comparison.take(rows.get(nth), others.get(nth));
            }
            keys.clear();
            rows.clear();
            bytes[0] = 0;
        };
        store.scan(side, side, (key, row) -> {
            key[0] = otherSide[0];
            keys.add(key);
            rows.add(row);
            bytes[0] += key.length + row.length;
            if (bytes[0] >= BATCH_BYTES) {
                lookUp.run();
            }
            return true;
        });
        lookUp.run();
    }

    private void keep(byte[] side, byte[] key, @Nullable Cells row) {
        byte[] stored = scratch.add(side).add(key).take();
        if (row == null) {
            batch.remove(stored);
        } else {
            batch.put(stored, row.toBytes());
        }
        if (batch.bytes() >= BATCH_BYTES) {
            check.run();
            store.write(batch);
        }
    }
}
