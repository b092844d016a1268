package dev.forebay.tableserver.write;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.RowPacker;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.ChangeKind;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.resolve.Resolution;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;

/** Gathers a resolved table's changes into log entries. */
final class ResolvedRows implements Resolution.Sink {
    private static final long ENTRY_BYTES = 4 << 20;

    private final TableDefinition table;
    private final List<Layout> layouts;
    private final BufferAllocator allocator;
    private final Consumer<CheckedBatch> check;
    private final Consumer<LogEntry> entries;
    private final RowPacker packer;
    private final ByteRun ending = new ByteRun();

    /** @param entries takes each over */
    ResolvedRows(
            TableDefinition table,
            BufferAllocator allocator,
            Consumer<CheckedBatch> check,
            Consumer<LogEntry> entries) {
        this.table = table;
        this.allocator = allocator;
        this.check = check;
        this.entries = entries;
        layouts = Layout.of(ArrowSchemas.forWrite(table));
        packer = new RowPacker(layouts);
    }

    ResolvedRows(TableDefinition table, BufferAllocator allocator, Consumer<LogEntry> entries) {
        this(table, allocator, batch -> {}, entries);
    }

    @Override
    public void add(Cells row, boolean deleted, ChangeKind kind) {
        CellValues.addLong(deleted ? 1 : 0, 1, ending);
        CellValues.addLong(kind.ordinal(), 1, ending);
        packer.add(row, table.columns().size(), new Cells(ending.take()));
        if (packer.bytes() >= ENTRY_BYTES) {
            finish();
        }
    }

    /** Gives the rows so far. */
    void finish() {
        int rows = packer.rows();
        if (rows > 0) {
            try (RowPacker.Packed packed = packer.pack(allocator)) {
                CheckedBatch batch = new CheckedBatch(table, layouts, packed.columns(), rows, Rows.range(0, 0));
                check.accept(batch);
                entries.accept(Router.route(batch, 0, allocator));
            }
        }
    }
}
