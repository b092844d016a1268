package dev.forebay.tableserver.read;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The row of one key: the winner among its unflushed changes and what the lake holds for it. */
public final class KeyRead implements BatchStream {
    private final TableDefinition table;
    private final BufferAllocator allocator;
    private final int orderingIndex;
    private final VectorSchemaRoot row;
    private @Nullable StoredValue ordering;
    private boolean found;
    private boolean deleted;
    private boolean given;

    private KeyRead(TableDefinition table, BufferAllocator allocator) {
        this.table = table;
        this.allocator = allocator;
        orderingIndex = table.orderingColumn().map(table::indexOf).orElse(-1);
        row = VectorSchemaRoot.create(ArrowSchemas.of(table.columns()), allocator);
    }

    /** {@code key} has a value of the right class for each column of the primary key. */
    public static BatchStream of(Pin pin, List<Object> key, BufferAllocator allocator) {
        KeyRead read = new KeyRead(pin.definition(), allocator);
        try {
            read.searchUnflushed(pin, key);
            if (!read.found || read.orderingIndex >= 0) {
                read.searchLake(pin.lake(), key);
            }
            return read;
        } catch (RuntimeException | Error failure) {
            read.close();
            throw failure;
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return row;
    }

    @Override
    public boolean next() {
        boolean first = !given;
        given = true;
        return first && found && !deleted;
    }

    @Override
    public void close() {
        row.close();
    }

    private void searchUnflushed(Pin pin, List<Object> key) {
        List<Filter> filters = IntStream.range(0, key.size())
                .mapToObj(i -> Filter.equal(table.primaryKey().get(i).name(), key.get(i)))
                .toList();
        RowFilter sameKey = new RowFilter(table, filters);
        for (ShardCursor cursor : pin.cursors(filters, pin.lake().flushed(), pin.position())) {
            for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                try (OpenBlock block = part.block()) {
                    takeWinnerOf(block.columns(), sameKey.apply(block.columns(), part.rows()));
                }
            }
        }
    }

    private void takeWinnerOf(ColumnView[] columns, Rows later) {
        int winner = -1;
        for (int nth = 0; nth < later.count(); nth++) {
            int candidate = later.get(nth);
            if (ordering == null || MergeRule.laterWins(columns[orderingIndex].compare(candidate, ordering))) {
                winner = candidate;
                ordering = orderingIndex < 0 ? null : columns[orderingIndex].value(candidate);
            }
        }
        if (winner >= 0) {
            keep(columns, winner);
        }
    }

    private void searchLake(LakeSnapshot lake, List<Object> key) {
        try (VectorSchemaRoot wanted = RecordKeys.oneRow(table.primaryKey(), key, allocator);
                BatchStream earlier = lake.find(wanted, table.columns(), allocator)) {
            if (earlier.next()) {
                ColumnView[] columns = ColumnView.of(earlier.batch().getFieldVectors());
                if (ordering == null || !MergeRule.laterWins(ordering.compareTo(columns[orderingIndex].value(0)))) {
                    keep(columns, 0);
                }
            }
        }
    }

    private void keep(ColumnView[] columns, int winner) {
        BatchBuilder builder = new BatchBuilder(row.getSchema());
        builder.add(columns, Rows.range(winner, winner + 1));
        builder.buildInto(row, allocator);
        found = true;
        deleted = columns[table.columns().size()].getBoolean(winner);
    }
}
