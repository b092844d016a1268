package dev.forebay.tableserver.write;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The deletes of one write that came with no ordering value. Each takes the value of the row that it removes, and does
 * nothing if there is none, so this follows the winning change of each of their keys: through the lake, the unflushed
 * changes, and the write's own earlier rows.
 */
final class OpenDeletes implements AutoCloseable {
    static final int MAX_KEYS = 1_000_000;

    private final HostedTable table;
    private final TableDefinition definition;
    private final BufferAllocator allocator;
    private final Column orderingColumn;
    private final int orderingIndex;
    private final int[] keyIndexes;
    private final List<VectorSchemaRoot> keyBatches = new ArrayList<>();
    private final List<Rows> distinctKeys = new ArrayList<>();
    private final KeyIndex index = new KeyIndex(0);
    private final BitSet live = new BitSet();
    private final Map<Integer, StoredValue> orderings = new HashMap<>();
    private final List<Layout> layouts;
    private boolean repeatsDeletes;
    private int count;

    OpenDeletes(HostedTable table, TableDefinition definition, BufferAllocator allocator) {
        this.table = table;
        this.allocator = allocator;
        this.definition = definition;
        layouts = table.schemas().layouts(definition.schemaVersion());
        orderingColumn = definition.orderingColumn().orElseThrow();
        orderingIndex = definition.indexOf(orderingColumn);
        keyIndexes = definition.indexesOf(definition.primaryKey());
    }

    /**
     * In Hudi's files such a delete wipes out the ordering value of an earlier one, after which a late row would come
     * back. So where the key is deleted already, that delete is given again.
     */
    static OpenDeletes ofOutsideWriter(HostedTable table, TableDefinition definition, BufferAllocator allocator) {
        OpenDeletes deletes = new OpenDeletes(table, definition, allocator);
        deletes.repeatsDeletes = true;
        return deletes;
    }

    int count() {
        return count;
    }

    /** Notes the keys of a batch's open deletes. */
    void add(CheckedBatch batch) {
        count += batch.openDeletes().count();
        if (count > MAX_KEYS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A write to table %s may hold %d deletes without a value for '%s'; give them one, or send fewer at a time"
                            .formatted(definition.name(), MAX_KEYS, orderingColumn.name()));
        }
        VectorSchemaRoot keys = VectorSchemaRoot.create(ArrowSchemas.of(definition.primaryKey()), allocator);
        keyBatches.add(keys);
        BatchBuilder builder = new BatchBuilder(keys.getSchema());
        builder.add(ColumnView.pick(batch.columns(), keyIndexes), batch.openDeletes());
        builder.buildInto(keys, allocator);
        Rows rows = Rows.range(0, keys.getRowCount());
        int[] numbers = index.addAll(ColumnView.of(keys.getFieldVectors()), rows);
        int first = index.firstNumberOf(keyBatches.size() - 1);
        distinctKeys.add(rows.filter(row -> numbers[row] == first + row));
    }

    /** Reads the keys' changes up to the pin's cut. This is the slow part, and other writers go on meanwhile. */
    void readUpToCut(Pin pin) {
        live.clear();
        orderings.clear();
        List<Column> columns = new ArrayList<>(definition.primaryKey());
        columns.add(orderingColumn);
        int[] keysFirst = IntStream.range(0, keyIndexes.length).toArray();
        try (VectorSchemaRoot keys = allKeys();
                BatchStream found = pin.lake().find(keys, columns, allocator)) {
            while (found.next()) {
                ColumnView[] views = ColumnView.of(found.batch().getFieldVectors());
                Rows rows = Rows.range(0, found.batch().getRowCount());
                follow(ColumnView.pick(views, keysFirst), views[keyIndexes.length], views[columns.size()], rows);
            }
            read(pin.cursors(boundsOf(keys), pin.lake().flushed(), pin.position()));
        }
    }

    /** Reads the changes after the cut. Call it with the table's other writers held back. */
    void catchUp(Pin pin) {
        read(pin.cursors(List.of(), pin.position(), table.end()));
    }

    /** Reads some changes that come before the write. */
    void follow(ColumnView[] block, Rows rows) {
        follow(ColumnView.pick(block, keyIndexes), block[orderingIndex], block[block.length - 1], rows);
    }

    /** The write's next entry, which it takes over, with its open deletes completed or left out. */
    LogEntry resolve(LogEntry entry) {
        List<FieldVector> fills = new ArrayList<>();
        try (entry) {
            List<LogEntry.ShardRows> blocks = new ArrayList<>();
            for (BlockPlace place : entry.blocks()) {
                fills.add(ArrowSchemas.field(orderingColumn.name(), orderingColumn.type())
                        .createVector(allocator));
                BatchBuilder rows = resolve(entry.view(place, layouts), fills.get(fills.size() - 1));
                if (rows.rows() > 0) {
                    blocks.add(new LogEntry.ShardRows(place.shard(), rows));
                }
            }
            return LogEntry.pack(blocks, allocator);
        } finally {
            fills.forEach(FieldVector::close);
        }
    }

    @Override
    public void close() {
        keyBatches.forEach(VectorSchemaRoot::close);
        keyBatches.clear();
    }

    private BatchBuilder resolve(ColumnView[] block, FieldVector fill) {
        ColumnView ordering = block[orderingIndex];
        ColumnView[] keys = ColumnView.pick(block, keyIndexes);
        int[] hashes = KeyIndex.hashes(keys, Rows.range(0, ordering.rows()));
        fill.setInitialCapacity(hashes.length);
        fill.allocateNew();
        for (int row = 0; row < hashes.length; row++) {
            int key = index.find(keys, row, hashes[row]);
            if (!ordering.isNull(row)) {
                follow(key, ordering, block[block.length - 1], row);
            } else if (live.get(key) || (repeatsDeletes && orderings.containsKey(key))) {
                live.clear(key);
                Object value = requireNonNull(orderings.get(key)).toValue(orderingColumn.type());
                VectorValues.write(fill, orderingColumn.type(), row, value);
            }
        }
        fill.setValueCount(hashes.length);
        ColumnView[] filled = block.clone();
        filled[orderingIndex] = ColumnView.of(fill);
        return combine(block, filled);
    }

    /** Takes each run of rows from whichever of the two has its ordering values, and drops rows that neither has. */
    private BatchBuilder combine(ColumnView[] given, ColumnView[] filled) {
        BatchBuilder builder = new BatchBuilder(layouts);
        int rows = given[0].rows();
        for (int from = 0; from < rows; ) {
            ColumnView[] source = given[orderingIndex].isNull(from) ? filled : given;
            int to = from;
            while (to < rows && !source[orderingIndex].isNull(to)) {
                to++;
            }
            builder.add(source, Rows.range(from, to));
            from = Math.max(to, from + 1);
        }
        return builder;
    }

    private void read(List<ShardCursor> cursors) {
        for (ShardCursor cursor : cursors) {
            for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                try (OpenBlock block = part.block()) {
                    follow(block.columns(), part.rows());
                }
            }
        }
    }

    private void follow(ColumnView[] keys, ColumnView ordering, ColumnView deleted, Rows rows) {
        int[] hashes = KeyIndex.hashes(keys, rows);
        for (int nth = 0; nth < hashes.length; nth++) {
            follow(index.find(keys, rows.get(nth), hashes[nth]), ordering, deleted, rows.get(nth));
        }
    }

    private void follow(int key, ColumnView ordering, ColumnView deleted, int row) {
        if (key == KeyIndex.ABSENT) {
            return;
        }
        StoredValue held = orderings.get(key);
        if (held == null || MergeRule.laterWins(ordering.compare(row, held))) {
            orderings.put(key, ordering.value(row));
            live.set(key, !deleted.getBoolean(row));
        }
    }

    private VectorSchemaRoot allKeys() {
        Schema schema = ArrowSchemas.of(definition.primaryKey());
        BatchBuilder builder = new BatchBuilder(schema);
        for (int i = 0; i < keyBatches.size(); i++) {
            builder.add(ColumnView.of(keyBatches.get(i).getFieldVectors()), distinctKeys.get(i));
        }
        VectorSchemaRoot all = VectorSchemaRoot.create(schema, allocator);
        builder.buildInto(all, allocator);
        return all;
    }

    /** Filters that every one of the keys passes, for pruning shards and blocks. */
    private List<Filter> boundsOf(VectorSchemaRoot keys) {
        List<Filter> filters = new ArrayList<>();
        for (int i = 0; i < keyIndexes.length; i++) {
            Column column = definition.primaryKey().get(i);
            ValueRange range = RowFilter.rangeOf(ColumnView.of(keys.getVector(i)));
            Object least = ((StoredValue) requireNonNull(range.least())).toValue(column.type());
            Object greatest = ((StoredValue) requireNonNull(range.greatest())).toValue(column.type());
            if (Values.compare(least, greatest) == 0) {
                filters.add(Filter.equal(column.name(), least));
            } else {
                filters.add(Filter.of(column.name(), Filter.Operator.GREATER_OR_EQUAL, least));
                filters.add(Filter.of(column.name(), Filter.Operator.LESS_OR_EQUAL, greatest));
            }
        }
        return filters;
    }
}
