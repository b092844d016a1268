package dev.forebay.ingest;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The batches of a Parquet or Arrow file in the layout of a write. */
final class ConformedBatches implements BatchStream {
    private final String name;
    private final ForeignBatches source;
    private final Conformer conformer;
    private final PathColumns pathColumns;
    private final BadRows badRows;
    private final RequiredValues required;
    private long rowsBefore;

    ConformedBatches(
            TableDefinition table,
            String name,
            ForeignBatches source,
            Map<String, Optional<String>> pathValues,
            BadRows badRows,
            BufferAllocator allocator) {
        this.name = name;
        this.source = source;
        this.badRows = badRows;
        required = new RequiredValues(table, slot -> true);
        pathColumns = new PathColumns(table, pathValues, allocator);
        conformer = new Conformer(table, allocator);
        conformer.handTo(badRows);
    }

    @Override
    public VectorSchemaRoot batch() {
        return conformer.batch();
    }

    @Override
    public boolean next() {
        conformer.batch().clear();
        try {
            while (source.next()) {
                VectorSchemaRoot given = pathColumns.addTo(source.reader().getVectorSchemaRoot());
                if (conformer.conform(given, source.reader()).getRowCount() > 0) {
                    dropIncompleteRows();
                    return true;
                }
            }
            return false;
        } catch (IOException | RuntimeException failure) {
            throw IpcBatches.damaged(name, failure);
        }
    }

    @Override
    public void close() {
        conformer.close();
        pathColumns.close();
        try {
            source.close();
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    /** Where they are refused, the table server finds them as well. */
    private void dropIncompleteRows() {
        for (int row = 0; row < batch().getRowCount() && badRows.areLeftOut(); row++) {
            long number = rowsBefore + row + 1;
            try {
                required.check(batch(), row, () -> "row " + number);
            } catch (RefusedCell refusal) {
                badRows.drop(row, refusal, 0, number, "");
            }
        }
        rowsBefore += batch().getRowCount();
    }
}
