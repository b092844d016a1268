package dev.forebay.client.split;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.merge.Winners;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** The keys and ordering values of those newer changes that are in one slice of the keys. */
final class MergePass implements AutoCloseable {
    /** What a change costs beside its values: its share of the hash table while that grows, and its index. */
    static final int BYTES_PER_CHANGE = 40;

    /** The changes may all be of a few keys, so the hash table is not made for more than this at once. */
    private static final int MOST_EXPECTED_KEYS = 1 << 20;

    private final ReadRequest request;
    private final KeySlice slice;
    private final int[] keyIndexes;
    private final Places places;
    private final List<Layout> layouts;
    private final BufferAllocator allocator;
    private final Winners winners;
    private final List<Held> held = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private long bytes;

    /**
     * One batch that {@link #winners} has.
     *
     * @param origin which rows of its piece they were
     * @param unwanted those that are not to be given
     */
    private record Held(int source, int firstRow, Rows origin, BitSet unwanted) {}

    MergePass(ReadRequest request, KeySlice slice, long expectedKeys, BufferAllocator allocator) {
        this.request = request;
        this.slice = slice;
        this.allocator = allocator;
        TableDefinition table = request.table();
        List<Column> deciding = NewerChanges.decidingColumns(table);
        keyIndexes = table.indexesOf(table.mergeKey());
        places = new Places(table, deciding);
        layouts = Layout.of(ArrowSchemas.of(deciding));
        winners = new Winners(table, (int) Math.min(expectedKeys, MOST_EXPECTED_KEYS));
    }

    /**
     * Takes the next changes. False once there are too many. How they were batched must not decide that, or a split
     * would not give its rows in the same order each time.
     */
    boolean add(int source, Piece piece) {
        Rows rows = inSlice(piece);
        if (rows.count() == 0) {
            return true;
        }
        BatchBuilder copy = new BatchBuilder(layouts);
        copy.add(places.take(piece.columns()), rows);
        ArrowBuf packed = allocator.buffer(copy.packedBytes());
        buffers.add(packed);
        copy.packInto(packed, 0);
        ColumnView[] columns = PackedRows.view(layouts, packed.memoryAddress());
        winners.add(places.put(columns), Rows.range(0, rows.count()));

        BitSet unwanted = new BitSet();
        for (int nth = 0; nth < rows.count() && !request.deletes(); nth++) {
            if (piece.deleted().test(rows.get(nth))) {
                unwanted.set(nth);
            }
        }
        held.add(new Held(source, Math.toIntExact(piece.firstRow()), trimmed(rows), unwanted));
        bytes += RowRules.bytesOf(columns, 0, rows.count()) + (long) BYTES_PER_CHANGE * rows.count();
        return bytes <= request.mergeBytes();
    }

    /** Those of an older piece's rows that are in the slice, and stand. */
    Rows beneath(Piece older) {
        return winners.beneath(older.columns(), inSlice(older));
    }

    /** Sets the index of each change that stands, in the set of its source. */
    void markStanding(List<BitSet> bySource) {
        for (int nth = 0; nth < held.size(); nth++) {
            Held batch = held.get(nth);
            BitSet indexes = bySource.get(batch.source);
            Rows rows = winners.of(nth);
            for (int i = 0; i < rows.count(); i++) {
                if (!batch.unwanted.get(rows.get(i))) {
                    indexes.set(batch.firstRow + batch.origin.get(rows.get(i)));
                }
            }
        }
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
        buffers.clear();
    }

    private Rows inSlice(Piece piece) {
        return slice.among(ColumnView.pick(piece.columns(), keyIndexes), piece.rows());
    }

    /** Filtered rows have room for all that were not chosen, too. */
    private static Rows trimmed(Rows rows) {
        return rows.indexes() == null
                ? rows
                : Rows.first(
                        rows.count(),
                        IntStream.range(0, rows.count()).map(rows::get).toArray());
    }
}
