package dev.forebay.sql.statement;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.TableWrites;
import dev.forebay.sql.duckdb.Run;
import java.util.function.Consumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Stores the rows of a result as one atomic write. */
final class ResultWriter {
    private ResultWriter() {}

    static void commit(BatchStream rows, AtomicWrite write, Run run) {
        drain(rows, write::add, run);
        write.commit();
    }

    /** Ends with the statement's last check of its time limit: a commit is never cut short. */
    static void drain(BatchStream rows, Consumer<VectorSchemaRoot> write, Run run) {
        long count = 0;
        while (rows.next()) {
            count += rows.batch().getRowCount();
            add(rows.batch(), write);
        }
        run.countChanged(count);
        run.check();
    }

    static void add(VectorSchemaRoot batch, Consumer<VectorSchemaRoot> write) {
        int rows = batch.getRowCount();
        long bytes = batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        if (rows == 1 || bytes <= TableWrites.MAX_BATCH_BYTES / 2) {
            write.accept(batch);
            return;
        }
        try (VectorSchemaRoot first = batch.slice(0, rows / 2);
                VectorSchemaRoot second = batch.slice(rows / 2)) {
            add(first, write);
            add(second, write);
        }
    }
}
