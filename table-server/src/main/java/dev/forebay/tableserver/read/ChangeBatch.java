package dev.forebay.tableserver.read;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** An Arrow batch that is filled, again and again, with chosen columns of blocks' rows. */
final class ChangeBatch implements AutoCloseable {
    /** A batch ends with the block that takes it past either of these. */
    static final int TARGET_ROWS = 16_384;

    static final int TARGET_BYTES = 2 << 20;

    private final boolean keyed;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot root;
    private final IdentityHashMap<FieldVector, ChangeColumn> computed = new IdentityHashMap<>();
    private final List<FieldVector> stored = new ArrayList<>();
    private final int[] storedIndexes;
    private final BatchBuilder builder;

    private ChangeBatch(TableDefinition table, Schema schema, List<Column> columns, BufferAllocator allocator) {
        this.allocator = allocator;
        keyed = table.isKeyed();
        root = VectorSchemaRoot.create(schema, allocator);
        List<Integer> indexes = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            FieldVector vector = root.getVector(i);
            Optional<ChangeColumn> added = ChangeColumn.of(columns.get(i));
            if (added.isPresent() && !(vector instanceof BitVector)) {
                computed.put(vector, added.get());
            } else {
                stored.add(vector);
                indexes.add(added.isPresent() ? table.columns().size() : table.indexOf(columns.get(i)));
            }
        }
        storedIndexes = indexes.stream().mapToInt(Integer::intValue).toArray();
        builder = new BatchBuilder(
                new Schema(stored.stream().map(FieldVector::getField).toList()));
    }

    /** With columns of the incremental view. */
    static ChangeBatch forReaders(TableDefinition table, List<Column> columns, BufferAllocator allocator) {
        return new ChangeBatch(table, ArrowSchemas.of(columns), columns, allocator);
    }

    /** In the layout of {@link ArrowSchemas#forMerge}, where the operation is the stored delete flag. */
    static ChangeBatch forMerge(TableDefinition table, List<Column> columns, BufferAllocator allocator) {
        List<Column> all = new ArrayList<>(columns);
        all.add(ChangeColumn.OP.columnOf(table));
        all.add(ChangeColumn.OFFSET.columnOf(table));
        return new ChangeBatch(table, ArrowSchemas.forMerge(table, columns), all, allocator);
    }

    VectorSchemaRoot root() {
        return root;
    }

    void fill(List<BlockRows> parts) {
        parts.forEach(part -> builder.add(ColumnView.pick(part.columns(), storedIndexes), part.rows()));
        int rows = builder.rows();
        builder.buildInto(stored, allocator);
        computed.forEach((vector, column) -> ChangeVectors.fill(vector, column, keyed, parts, rows));
        root.setRowCount(rows);
    }

    @Override
    public void close() {
        root.close();
    }
}
