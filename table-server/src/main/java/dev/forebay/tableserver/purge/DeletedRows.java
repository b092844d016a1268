package dev.forebay.tableserver.purge;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** On an append table: the deletes, and for each the first earlier insert of an equal row that no other has claimed. */
final class DeletedRows implements Erasable {
    private static final long FIRST_SEED = ThreadLocalRandom.current().nextLong();
    private static final long SECOND_SEED = ThreadLocalRandom.current().nextLong();

    private final Share share;
    private final List<Layout> layouts;
    private final Map<Fingerprint, Deque<Long>> deleteOffsets = new HashMap<>();

    private record Fingerprint(long first, long second) {}

    /** @param layouts of the table's columns, without the delete flag */
    DeletedRows(List<Layout> layouts, Share share) {
        this.layouts = layouts;
        this.share = share;
    }

    @Override
    public void noteDeletes(BlockRows deletes) {
        for (int nth = 0; nth < deletes.rows().count(); nth++) {
            int row = deletes.rows().get(nth);
            Fingerprint fingerprint = fingerprint(deletes.columns(), row);
            if (share.has((int) fingerprint.second)) {
                deleteOffsets
                        .computeIfAbsent(fingerprint, unused -> new ArrayDeque<>(1))
                        .add(deletes.block().firstOffset() + row);
            }
        }
    }

    @Override
    public Rows among(BlockRows changes) {
        OpenBlock block = changes.block();
        return changes.rows()
                .filter(row -> block.isDelete(row)
                        || claimsDelete(fingerprint(block.columns(), row), block.firstOffset() + row));
    }

    @Override
    public void close() {
        deleteOffsets.clear();
    }

    /** A delete that comes first belongs to an insert which has expired. */
    private boolean claimsDelete(Fingerprint row, long offset) {
        Deque<Long> offsets = deleteOffsets.get(row);
        while (offsets != null && !offsets.isEmpty()) {
            if (offsets.removeFirst() > offset) {
                return true;
            }
        }
        return false;
    }

    private Fingerprint fingerprint(ColumnView[] columns, int row) {
        long first = FIRST_SEED;
        long second = SECOND_SEED;
        for (int i = 0; i < layouts.size(); i++) {
            first = hash(layouts.get(i), columns[i], row, first);
            second = hash(layouts.get(i), columns[i], row, second);
        }
        return new Fingerprint(first, second);
    }

    private static long hash(Layout layout, ColumnView column, int row, long seed) {
        if (layout.children().isEmpty() || column.isNull(row)) {
            return column.hash(row, seed);
        }
        boolean list = layout.kind() == Layout.Kind.LIST;
        long hash = Long.rotateLeft(seed, 17) * 31 + (list ? column.length(row) : 0);
        for (int i = 0; i < (list ? column.length(row) : layout.children().size()); i++) {
            hash = list
                    ? hash(layout.children().get(0), column.child(0), column.start(row) + i, hash)
                    : hash(layout.children().get(i), column.child(i), row, hash);
        }
        return hash;
    }
}
