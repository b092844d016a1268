package dev.forebay.flink.rows;

import dev.forebay.flink.table.TableLink;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Gathers Flink's rows into an Arrow batch in the layout of a write. Columns that are not written are NULL, or in a wide
 * table left alone. A retraction then empties the written ones, since a delete would take the other streams' too.
 */
public final class WriteBatch implements AutoCloseable {
    private static final int INITIAL_ROWS = 64;

    private final VectorSchemaRoot batch;
    private final BitVector deleteFlags;
    private final FieldsWriter upserts;
    private final FieldsWriter deletes;
    private final long absentBytes;
    private final @Nullable VarBinaryVector marks;
    private final byte[] mark;
    private int rows;
    private long bytes;

    public WriteBatch(TableLink link, RowType type, List<String> written, BufferAllocator allocator) {
        TableDefinition table = link.definition();
        batch = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), allocator);
        batch.getFieldVectors().forEach(vector -> vector.setInitialCapacity(INITIAL_ROWS));
        deleteFlags = (BitVector) batch.getVector(table.columns().size());
        List<Column> columns = link.columnsOf(type);
        List<FieldVector> vectors = columns.stream()
                .map(column -> batch.getVector(table.indexOf(column)))
                .toList();
        List<Column> own = written.stream().map(link::column).toList();
        boolean partial = table.isWide() && !own.containsAll(table.columns());
        marks = partial ? OmittedColumns.marksIn(table, batch) : null;
        mark = OmittedColumns.markOf(table, own);
        Set<Column> ofDeletes = partial ? keptByRetractions(table) : new HashSet<>(table.primaryKey());
        table.orderingColumn().ifPresent(ofDeletes::add);
        upserts = new FieldsWriter(vectors, type, field -> true);
        deletes = new FieldsWriter(vectors, type, field -> ofDeletes.contains(columns.get(field)));
        absentBytes = (long) Long.BYTES * table.columns().size();
    }

    /** The old image of an update counts as a delete, since Flink sends one only where the key may change. */
    public void add(RowData row) {
        boolean delete = row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
        // A NULL takes room too, so no row is smaller than one of NULLs.
        bytes += Math.max(absentBytes, (delete ? deletes : upserts).write(rows, row));
        if (marks != null) {
            marks.setSafe(rows, mark);
        }
        deleteFlags.setSafe(rows++, delete && marks == null ? 1 : 0);
    }

    public int rows() {
        return rows;
    }

    /** An estimate. */
    public long bytes() {
        return bytes;
    }

    /** Hands the rows to one who copies them, and starts again. */
    public void drainTo(Consumer<VectorSchemaRoot> target) {
        batch.setRowCount(rows);
        target.accept(batch);
        batch.getFieldVectors().forEach(FieldVector::reset);
        rows = 0;
        bytes = 0;
    }

    @Override
    public void close() {
        batch.close();
    }

    /** What places and orders the row, and what cannot be NULL. */
    private static Set<Column> keptByRetractions(TableDefinition table) {
        Set<Column> kept = new HashSet<>(table.mergeKey());
        table.columns().stream().filter(column -> !column.nullable()).forEach(kept::add);
        table.options()
                .wide()
                .orElseThrow()
                .streams()
                .forEach(share -> share.ordering().map(table::column).ifPresent(kept::add));
        // The server computes a generated key from these.
        List<Column> generated = GeneratedColumns.of(table);
        for (int nth = generated.size() - 1; nth >= 0; nth--) {
            if (kept.contains(generated.get(nth))) {
                kept.addAll(GeneratedColumns.inputsOf(table, generated.get(nth)));
            }
        }
        return kept;
    }
}
