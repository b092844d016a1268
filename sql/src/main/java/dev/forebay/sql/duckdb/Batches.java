package dev.forebay.sql.duckdb;

import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Moves batches between roots without copying. */
public final class Batches {
    private Batches() {}

    /** Makes {@code to} share the buffers of {@code from}. The two have the same layout, under any names. */
    public static void share(VectorSchemaRoot from, VectorSchemaRoot to) {
        try (ArrowRecordBatch batch = new VectorUnloader(from).getRecordBatch()) {
            new VectorLoader(to).load(batch);
        }
    }
}
