package dev.forebay.tableserver.purge;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** On a keyed table: the deletes, the changes that a later edit forgot, and those that lose to a delete since. */
final class DeletedKeys implements Erasable {
    private final Share share;
    private final BufferAllocator allocator;
    private final Schema keySchema;
    private final int[] keyIndexes;
    private final int orderingIndex;
    private final List<VectorSchemaRoot> keyBatches = new ArrayList<>();
    private final KeyIndex index = new KeyIndex(0);
    private final Map<Integer, Deletes> byKey = new HashMap<>();

    /** What is known of one key's deletes. */
    private static final class Deletes {
        /** The last that beats every earlier change, whatever its ordering value. */
        long forgottenAt = -1;

        /** The winner among those after it. */
        long winnerAt = -1;

        @Nullable
        StoredValue winnerOrdering;
    }

    DeletedKeys(TableDefinition table, Share share, BufferAllocator allocator) {
        this.share = share;
        this.allocator = allocator;
        keySchema = ArrowSchemas.of(table.primaryKey());
        keyIndexes = table.indexesOf(table.primaryKey());
        orderingIndex = table.orderingColumn().map(table::indexOf).orElse(-1);
    }

    @Override
    public void noteDeletes(BlockRows deletes) {
        ColumnView[] keys = ColumnView.pick(deletes.columns(), keyIndexes);
        int[] hashes = KeyIndex.hashes(keys, Rows.range(0, deletes.block().rows()));
        Rows rows = deletes.rows()
                .filter(row -> share.has(hashes[row]) && !deletes.block().isPassedOver(row));
        if (rows.count() == 0) {
            return;
        }
        VectorSchemaRoot copy = VectorSchemaRoot.create(keySchema, allocator);
        keyBatches.add(copy);
        BatchBuilder builder = new BatchBuilder(keySchema);
        builder.add(keys, rows);
        builder.buildInto(copy, allocator);
        int[] numbers = index.addAll(ColumnView.of(copy.getFieldVectors()), Rows.range(0, rows.count()));
        for (int nth = 0; nth < numbers.length; nth++) {
            note(byKey.computeIfAbsent(numbers[nth], unused -> new Deletes()), deletes.block(), rows.get(nth));
        }
    }

    @Override
    public Rows among(BlockRows changes) {
        OpenBlock block = changes.block();
        ColumnView[] keys = ColumnView.pick(block.columns(), keyIndexes);
        int[] hashes = KeyIndex.hashes(keys, Rows.range(0, block.rows()));
        return changes.rows().filter(row -> {
            Deletes deletes = byKey.get(index.find(keys, row, hashes[row]));
            return deletes != null
                    && ((block.isDelete(row) && !block.isBeforeImage(row)) || loses(block, row, deletes));
        });
    }

    @Override
    public void close() {
        keyBatches.forEach(VectorSchemaRoot::close);
    }

    private void note(Deletes deletes, OpenBlock block, int row) {
        long offset = block.firstOffset() + row;
        // In a resolved table no change is late, so a delete beats exactly those before it.
        if (orderingIndex < 0 || block.hasKinds() || block.columns()[orderingIndex].isNull(row)) {
            deletes.forgottenAt = offset;
            deletes.winnerOrdering = null;
        } else if (deletes.winnerOrdering == null
                || MergeRule.laterWins(block.columns()[orderingIndex].compare(row, deletes.winnerOrdering))) {
            deletes.winnerAt = offset;
            deletes.winnerOrdering = block.columns()[orderingIndex].value(row);
        }
    }

    private boolean loses(OpenBlock block, int row, Deletes deletes) {
        long offset = block.firstOffset() + row;
        if (offset < deletes.forgottenAt || deletes.winnerOrdering == null) {
            return offset < deletes.forgottenAt;
        }
        int comparison = block.columns()[orderingIndex].compare(row, deletes.winnerOrdering);
        return offset > deletes.winnerAt ? !MergeRule.laterWins(comparison) : MergeRule.laterWins(-comparison);
    }
}
