package dev.forebay.client;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.key.KeyShards;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Writes one task's rows as change segments. It holds up to 32 MiB of them on the heap, and nothing that needs closing:
 * an attempt that fails just drops it. For one thread at a time.
 */
public final class DirectWriter {
    private static final long HELD_BYTES = 32 << 20;

    private final TableDefinition table;
    private final long maxRowBytes;
    private final StagingTarget target;
    private final BufferAllocator allocator;
    private final WriteLayout layout;
    private final List<Layout> layouts;
    private final Map<Integer, DraftSegment> drafts = new HashMap<>();
    private final List<StagedFile> files = new ArrayList<>();
    private int shardOfAppends;
    private long heldBytes;
    private long rows;
    private boolean usable = true;

    DirectWriter(TableDefinition table, long maxRowBytes, StagingTarget target, BufferAllocator allocator) {
        this.table = table;
        this.maxRowBytes = maxRowBytes;
        this.target = target;
        this.allocator = allocator;
        layout = new WriteLayout(table);
        layouts = Layout.of(ArrowSchemas.forWrite(table));
        shardOfAppends = ThreadLocalRandom.current().nextInt(table.shards());
    }

    /**
     * Checks and copies a batch that is as for {@link TableWriter#write}. It makes a block for each shard that it
     * reaches, so some MiB are best. A delete needs its ordering value. After a failure the writer takes nothing more.
     */
    public void add(VectorSchemaRoot batch) {
        use();
        layout.checked(batch, allocator, flagged -> {
            layout.checkSize(
                    "batch",
                    flagged.getFieldVectors().stream()
                            .mapToLong(FieldVector::getBufferSize)
                            .sum());
            ColumnView[] columns = ColumnView.of(flagged.getFieldVectors());
            RowRules.check(table, columns, rows, maxRowBytes);
            if (table.orderingColumn().filter(Column::isGenerated).isEmpty()) {
                RowRules.checkDeletesHaveOrdering(table, columns);
            }
            for (int from = 0; from < batch.getRowCount(); from += StagedFile.MAX_BLOCK_ROWS) {
                route(columns, Rows.range(from, Math.min(batch.getRowCount(), from + StagedFile.MAX_BLOCK_ROWS)));
            }
            return true;
        });
        rows += batch.getRowCount();
        usable = true;
    }

    /** Writes the rest, and gives what the commit must name. */
    public List<StagedFile> finish() {
        use();
        List.copyOf(drafts.keySet()).forEach(this::store);
        return List.copyOf(files);
    }

    private void route(ColumnView[] columns, Rows some) {
        if (!table.isKeyed()) {
            hold(shardOfAppends, columns, some);
            return;
        }
        if (GeneratedColumns.anyAmong(table.recordKeyColumns())) {
            // The server completes the key, and finds its shard.
            hold(0, columns, some);
            return;
        }
        Rows[] byShard = some.groupBy(KeyShards.of(table, columns, some), table.shards());
        for (int shard = 0; shard < byShard.length; shard++) {
            if (byShard[shard].count() > 0) {
                hold(shard, columns, byShard[shard]);
            }
        }
    }

    private void hold(int shard, ColumnView[] columns, Rows some) {
        BatchBuilder builder = new BatchBuilder(layouts);
        builder.add(columns, some);
        DraftSegment.Block block = DraftSegment.Block.of(builder, allocator);
        while (!drafts.isEmpty() && heldBytes + block.fileBytes() > HELD_BYTES) {
            store(Collections.max(
                            drafts.entrySet(),
                            Comparator.comparingLong(draft -> draft.getValue().blockBytes()))
                    .getKey());
        }
        drafts.computeIfAbsent(table.isKeyed() ? shard : shardOfAppends, own -> new DraftSegment(table, own))
                .add(block);
        heldBytes += block.fileBytes();
    }

    private void store(int shard) {
        DraftSegment draft = requireNonNull(drafts.remove(shard));
        heldBytes -= draft.blockBytes();
        files.add(draft.storeIn(target));
        shardOfAppends = (shardOfAppends + 1) % table.shards();
    }

    private void use() {
        if (!usable) {
            throw new IllegalStateException("This writer has failed or finished");
        }
        usable = false;
    }
}
