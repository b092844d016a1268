package dev.forebay.client.split;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.merge.Winners;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * A file group's tombstones, logs and unflushed changes, laid over its base rows. Only their keys and ordering values are held.
 * The rows that stand in the end are found by their indexes, in a second reading.
 */
final class NewerChanges implements AutoCloseable {
    private final List<Column> deciding;
    private final List<Function<List<Column>, Pieces>> sources;
    private final boolean givesDeletes;
    private final Winners winners;
    private final List<Held> held = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();

    /** One batch that {@link #winners} has, with the rows in it that are not to be given. */
    private record Held(int source, int firstRow, BitSet unwanted) {}

    /** Reads the deciding columns of every source, from the oldest on. */
    NewerChanges(Split split, List<Function<List<Column>, Pieces>> sources, BufferAllocator allocator) {
        TableDefinition table = split.request().table();
        this.sources = sources;
        givesDeletes = split.request().deletes();
        deciding = decidingColumns(table);
        // The logs' rows may all be of a few keys, so the index is not made for more than this at once.
        long logRows =
                split.sources().logs().stream().mapToLong(StoredFile::rows).sum();
        winners = new Winners(table, (int) Math.min(logRows, 1 << 20));
        Places places = new Places(table, deciding);
        List<Layout> layouts = Layout.of(ArrowSchemas.of(deciding));
        try {
            for (int i = 0; i < sources.size(); i++) {
                int source = i;
                sources.get(i).apply(deciding).drain(piece -> add(source, piece, places, layouts, allocator));
            }
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    static List<Column> decidingColumns(TableDefinition table) {
        return Stream.concat(table.primaryKey().stream(), table.orderingColumn().stream())
                .distinct()
                .toList();
    }

    /** Those of an older piece's rows that stand. The changes that they beat are not given later. */
    Rows beneath(Piece older) {
        return winners.beneath(older.columns(), older.rows());
    }

    /** The rows that stand. Call it once every older row that could beat one has been {@link #beneath}. */
    List<Supplier<Pieces>> standing(List<Column> columns) {
        Map<Integer, BitSet> bySource = new TreeMap<>();
        for (int nth = 0; nth < held.size(); nth++) {
            Held batch = held.get(nth);
            Rows rows = winners.of(nth).filter(row -> !batch.unwanted.get(row));
            if (rows.count() > 0) {
                BitSet indexes = bySource.computeIfAbsent(batch.source, any -> new BitSet());
                for (int i = 0; i < rows.count(); i++) {
                    indexes.set(batch.firstRow + rows.get(i));
                }
            }
        }
        List<Supplier<Pieces>> standing = new ArrayList<>();
        bySource.forEach((source, indexes) -> standing.add(() -> sources.get(source)
                .apply(columns)
                .narrowed(piece -> piece.rows().filter(row -> indexes.get((int) piece.firstRow() + row)))));
        return standing;
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
        buffers.clear();
    }

    private void add(int source, Piece piece, Places places, List<Layout> layouts, BufferAllocator allocator) {
        BatchBuilder copy = new BatchBuilder(layouts);
        copy.add(places.take(piece.columns()), piece.rows());
        ArrowBuf packed = allocator.buffer(copy.packedBytes());
        buffers.add(packed);
        copy.packInto(packed, 0);
        winners.add(places.put(PackedRows.view(layouts, packed.memoryAddress())), piece.rows());
        BitSet deletes = new BitSet();
        for (int row = 0; row < piece.rows().count(); row++) {
            if (!givesDeletes && piece.deleted().test(row)) {
                deletes.set(row);
            }
        }
        held.add(new Held(source, Math.toIntExact(piece.firstRow()), deletes));
    }
}
