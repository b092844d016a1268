package dev.forebay.tableserver.index;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.RowPacker;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Where the key, the partition and the ordering value are in the {@link Cells} of a keyed table's rows. */
public final class KeyedShape {
    private final TableDefinition table;
    private final List<Layout> layouts;
    private final List<Field> visibleFields;
    private final List<Layout> keyLayouts;
    private final List<Column> lookUpKey;
    private final List<Layout> lookUpLayouts;
    private final int[] key;
    private final int[] movingPartition;
    private final BitSet placing = new BitSet();
    private final int ordering;
    private final boolean isView;
    private final boolean isResolved;
    private final long tombstoneMicros;

    public KeyedShape(TableDefinition table) {
        this.table = table;
        layouts = Layout.of(ArrowSchemas.of(table.columns()));
        visibleFields = ArrowSchemas.of(table.visibleColumns()).getFields();
        keyLayouts = Layout.of(ArrowSchemas.of(table.primaryKey()));
        lookUpKey = table.lookUpKey();
        lookUpLayouts = Layout.of(ArrowSchemas.of(lookUpKey));
        key = table.indexesOf(table.primaryKey());
        movingPartition = table.indexesOf(
                table.mergeKey().subList(key.length, table.mergeKey().size()));
        table.mergeKey().forEach(column -> placing.set(table.indexOf(column)));
        ordering = table.orderingColumn().map(table::indexOf).orElse(-1);
        isView = table.isView();
        isResolved = table.isResolved();
        tombstoneMicros = TimeUnit.MICROSECONDS.convert(table.options().tombstoneRetention());
    }

    public TableDefinition table() {
        return table;
    }

    public List<Layout> layouts() {
        return layouts;
    }

    public int width() {
        return layouts.size();
    }

    public boolean isOrdered() {
        return ordering >= 0;
    }

    public boolean movesRows() {
        return movingPartition.length > 0;
    }

    /** The row's key in a sorted store. A view's hidden key is spelled so already. */
    public byte[] keyOf(Cells row, ByteRun scratch) {
        return isView
                ? row.getBytes(key[0])
                : SortedBytes.add(row, key, layouts, scratch).take();
    }

    /** What {@link #keyOf} begins with for the rows that have these typed values in the first columns of the look-up key. */
    public ByteRun addStartOfKey(List<? extends @Nullable Object> values, ByteRun out) {
        Cells cells = cellsOf(values);
        for (int i = 0; i < values.size(); i++) {
            SortedBytes.add(cells, i, lookUpLayouts.get(i), out);
        }
        return out;
    }

    /** The cells of the primary key that stands for a whole look-up key. */
    Cells primaryKeyOf(List<? extends @Nullable Object> values) {
        if (!isView) {
            return cellsOf(values);
        }
        ByteRun cell = new ByteRun();
        CellValues.addBytes(addStartOfKey(values, new ByteRun()).take(), cell);
        return new Cells(cell.take());
    }

    Cells primaryKeyOf(Cells row) {
        ByteRun cells = new ByteRun();
        row.copy(key, cells);
        return new Cells(cells.take());
    }

    /** For a message. */
    public String describeKey(Cells row) {
        RowPacker packer = new RowPacker(keyLayouts);
        packer.add(primaryKeyOf(row));
        try (BufferAllocator allocator = Allocators.root();
                RowPacker.Packed packed = packer.pack(allocator)) {
            return IntStream.range(0, key.length)
                    .mapToObj(i -> Values.toText(packed.columns()[i]
                            .value(0)
                            .toValue(table.primaryKey().get(i).type())))
                    .map(Values::describe)
                    .collect(Collectors.joining(", "));
        }
    }

    public boolean hasOrderingValue(Cells row) {
        return ordering >= 0 && !row.isNull(ordering);
    }

    /** 0 if the table has no ordering column. */
    public int compareOrdering(Cells row, Cells other) {
        return ordering < 0 ? 0 : row.compare(ordering, layouts.get(ordering).kind(), other);
    }

    /** Of two rows of one key. */
    public boolean inSamePartition(Cells row, Cells other) {
        for (int cell : movingPartition) {
            if (row.compare(cell, layouts.get(cell).kind(), other) != 0) {
                return false;
            }
        }
        return true;
    }

    /** The key and partition of one row, the ordering value of another or NULL, and nothing else. */
    public Cells tombstone(Cells placed, @Nullable Cells ordered) {
        ByteRun cells = new ByteRun();
        for (int cell = 0; cell < width(); cell++) {
            if (placing.get(cell)) {
                placed.copy(cell, cells);
            } else if (cell == ordering && ordered != null) {
                ordered.copy(cell, cells);
            } else {
                cells.add(0);
            }
        }
        return new Cells(cells.take());
    }

    /** Whether a stored change stands whatever came before it. */
    boolean everyChangeWins() {
        return !movesRows() && (ordering < 0 || isResolved);
    }

    boolean isResolved() {
        return isResolved;
    }

    long tombstoneMicros() {
        return tombstoneMicros;
    }

    List<Field> visibleFields() {
        return visibleFields;
    }

    int[] keyIndexes() {
        return key;
    }

    List<Layout> keyLayouts() {
        return keyLayouts;
    }

    /** Whether rows of another version are rows of this one as they are, since it has only added columns. */
    boolean reads(int version) {
        if (version > table.schemaVersion()) {
            return false;
        }
        List<Column> then = table.columnsAt(version);
        boolean same = then.size() <= width();
        for (int i = 0; same && i < then.size(); i++) {
            Column now = table.columns().get(i);
            same = now.id() == then.get(i).id() && now.type().equals(then.get(i).type());
        }
        return same;
    }

    private Cells cellsOf(List<? extends @Nullable Object> values) {
        ByteRun cells = new ByteRun();
        for (int i = 0; i < values.size(); i++) {
            CellValues.add(lookUpKey.get(i).type(), values.get(i), cells);
        }
        return new Cells(cells.take());
    }
}
