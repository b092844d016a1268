package dev.forebay.client.split;

import dev.forebay.client.parquet.ParquetRows;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.SchemaMapping;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.jspecify.annotations.Nullable;

/** Rows of a Parquet file as today's columns: matched by id, widened, and NULL where they have been added since. */
final class FilePieces implements Pieces {
    /** Follows the table's columns in a log block. */
    private static final Column DELETED =
            new Column(0, "_hoodie_is_deleted", "_hoodie_is_deleted", ColumnType.Scalar.BOOLEAN, true);

    private final WarehouseFile file;
    private final Places places;
    private final Kind kind;
    private final int storedCount;
    private final SchemaMapping mapping;
    private final List<Layout> layouts;
    private final BufferAllocator allocator;
    private final ParquetRows rows;
    private @Nullable ArrowBuf mapped;

    /**
     * Takes the file over, unless it fails.
     *
     * @param pruning passes over the row groups in which no row passes it
     */
    FilePieces(WarehouseFile file, Part part, List<Column> columns, RowFilter pruning, BufferAllocator allocator) {
        this.file = file;
        this.allocator = allocator;
        kind = part.kind;
        TableDefinition table = file.table();
        List<Column> stored = file.storedAs(
                kind == Kind.TOMBSTONES
                        ? columns.stream()
                                .filter(NewerChanges.decidingColumns(table)::contains)
                                .toList()
                        : columns);
        storedCount = stored.size();
        places = new Places(table, columns);
        mapping = new SchemaMapping(stored, columns);
        layouts = Layout.of(ArrowSchemas.of(columns));
        rows = file.parquet()
                .rows(
                        kind == Kind.LOG
                                ? Stream.concat(stored.stream(), Stream.of(DELETED))
                                        .toList()
                                : stored,
                        part.fromRow,
                        part.toRow,
                        ranges -> pruning.mayMatch(
                                index -> rangeOf(table.columns().get(index), stored, ranges)),
                        allocator);
    }

    enum Kind {
        BASE,
        /** Only the deciding columns are stored, and every row is a delete. */
        TOMBSTONES,
        LOG
    }

    /** Which rows of which kind of file. */
    record Part(Kind kind, long fromRow, long toRow) {
        static Part whole(Kind kind) {
            return new Part(kind, 0, Long.MAX_VALUE);
        }
    }

    @Override
    public @Nullable Piece next() {
        release();
        if (!rows.next()) {
            return null;
        }
        int count = rows.batch().getRowCount();
        ColumnView[] read = ColumnView.of(rows.batch().getFieldVectors());
        ColumnView[] columns = mapping.isIdentity() ? read : map(read, count);
        IntPredicate deleted = kind == Kind.LOG ? Piece.flagged(read[storedCount]) : row -> kind == Kind.TOMBSTONES;
        return new Piece(places.put(columns), deleted, Rows.range(0, count), rows.firstRow());
    }

    @Override
    public void close() {
        release();
        rows.close();
        file.close();
    }

    /** A mapping carries a delete flag along, and takes the row count from it. */
    private ColumnView[] map(ColumnView[] read, int count) {
        try (BitVector flag = new BitVector("flag", allocator)) {
            flag.allocateNew(count);
            flag.setValueCount(count);
            ColumnView[] block = Arrays.copyOf(read, storedCount + 1);
            block[storedCount] = ColumnView.of(flag);
            mapped = mapping.pack(block, allocator);
            return PackedRows.view(layouts, mapped.memoryAddress());
        }
    }

    private void release() {
        if (mapped != null) {
            mapped.close();
            mapped = null;
        }
    }

    /** Bounds in a narrower type do not compare with today's values. */
    private static @Nullable ValueRange rangeOf(
            Column column, List<Column> stored, IntFunction<@Nullable ValueRange> ranges) {
        for (int i = 0; i < stored.size(); i++) {
            if (stored.get(i).id() == column.id() && stored.get(i).type().equals(column.type())) {
                return ranges.apply(i);
            }
        }
        return null;
    }
}
