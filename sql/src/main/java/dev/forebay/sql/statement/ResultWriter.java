package dev.forebay.sql.statement;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.TableWrites;
import dev.forebay.sql.duckdb.Run;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Stores the rows of a result as one atomic write. */
final class ResultWriter {
    private ResultWriter() {}

    static void commit(BatchStream rows, AtomicWrite write, Run run) {
        while (rows.next()) {
            add(rows.batch(), write);
        }
        run.check();
        write.commit();
    }

    private static void add(VectorSchemaRoot batch, AtomicWrite write) {
        int rows = batch.getRowCount();
        long bytes = batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        if (rows == 1 || bytes <= TableWrites.MAX_BATCH_BYTES / 2) {
            write.add(batch);
            return;
        }
        try (VectorSchemaRoot first = batch.slice(0, rows / 2);
                VectorSchemaRoot second = batch.slice(rows / 2)) {
            add(first, write);
            add(second, write);
        }
    }
}
