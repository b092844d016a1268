package dev.forebay.lake.outside;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** The result of a query, under the names of a given layout. Nothing else may run in its session while it is read. */
final class QueryStream implements BatchStream {
    private static final int BATCH_ROWS = 4096;

    private final TableContext context;
    private final DuckDbSession session;
    private final String query;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot batch;
    private @Nullable PreparedStatement statement;
    private @Nullable ArrowReader reader;
    private boolean ended;

    QueryStream(TableContext context, DuckDbSession session, String query, Schema layout, BufferAllocator allocator) {
        this.context = context;
        this.session = session;
        this.query = query;
        this.allocator = allocator;
        batch = VectorSchemaRoot.create(layout, allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        try {
            if (reader == null && !ended) {
                statement = session.prepare(query);
                reader = (ArrowReader)
                        ((DuckDBResultSet) statement.executeQuery()).arrowExportStream(allocator, BATCH_ROWS);
            }
            while (reader != null && !ended && reader.loadNextBatch()) {
                try (ArrowRecordBatch buffers = new VectorUnloader(reader.getVectorSchemaRoot()).getRecordBatch()) {
                    new VectorLoader(batch).load(buffers);
                }
                if (batch.getRowCount() > 0) {
                    return true;
                }
            }
        } catch (IOException | SQLException failure) {
            throw context.gate().failed("take in another writer's commit to", failure);
        }
        ended = true;
        return false;
    }

    @Override
    public void close() {
        batch.close();
        ended = true;
        try (PreparedStatement last = statement;
                ArrowReader first = reader) {
            statement = null;
            reader = null;
        } catch (IOException | SQLException failure) {
            throw ForebayException.from(failure);
        }
    }
}
