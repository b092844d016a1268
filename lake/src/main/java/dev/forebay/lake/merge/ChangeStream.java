package dev.forebay.lake.merge;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.EmbeddedDuckDb;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * The results of some queries, one after another, in the layout of {@code ArrowSchemas.forMerge}. Only the query that
 * is being read holds memory and files.
 */
public final class ChangeStream implements BatchStream {
    /** As the rows lie in their files, compressed. */
    private static final long STORED_BYTES_PER_BATCH = 2L << 20;

    private final TableContext context;
    private final EmbeddedDuckDb duckDb;
    private final List<Column> columns;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot batch;
    private final Deque<Query> waiting = new ArrayDeque<>();
    private int batchRows = DuckDbSession.BATCH_ROWS;
    private @Nullable GroupReader reader;
    private @Nullable DuckDbSession session;
    private @Nullable ArrowReader result;

    /** Gives the changes of one query, if it can have any. */
    public interface Query {
        Optional<Changes> open(GroupReader reader, DuckDbSession session) throws IOException, SQLException;
    }

    public ChangeStream(TableContext context, EmbeddedDuckDb duckDb, List<Column> columns, BufferAllocator allocator) {
        this.context = context;
        this.duckDb = duckDb;
        this.columns = columns;
        this.allocator = allocator;
        batch = VectorSchemaRoot.create(ArrowSchemas.forMerge(context.table(), columns), allocator);
    }

    /** Makes the batches of later queries small enough for whole rows of this file. */
    public void makeRoomFor(DataFile file) {
        if (file.rows() > 0) {
            long fitting = STORED_BYTES_PER_BATCH / Math.max(1, file.bytes() / file.rows());
            batchRows = (int) Math.max(1, Math.min(batchRows, fitting));
        }
    }

    /** The query starts once those before it have been read. */
    public void add(Query query) {
        waiting.add(query);
    }

    /** Starts a query now, in place of the one that is being read. */
    public void start(Query query) throws IOException, SQLException {
        endQuery();
        reader = new GroupReader(context);
        session = duckDb.session(columns);
        Optional<Changes> changes = query.open(reader, session);
        if (changes.isPresent()) {
            String outputs = columns.stream()
                    .map(column -> TypeForm.STORED.convert(SqlText.name(column), column.type(), TypeForm.ARROW) + ", ")
                    .collect(Collectors.joining());
            String source = changes.get().select(columns.stream().distinct().toList());
            result = session.query(
                    "SELECT %s%s, CAST(%s AS BIGINT) FROM (%s)"
                            .formatted(outputs, MetaColumns.DELETED, Changes.SEQUENCE, source),
                    allocator,
                    batchRows);
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        while (!loadNext()) {
            endQuery();
            Query query = waiting.poll();
            if (query == null) {
                return false;
            }
            context.gate().run("read", () -> start(query));
        }
        return true;
    }

    @Override
    public void close() {
        waiting.clear();
        batch.close();
        endQuery();
    }

    private boolean loadNext() {
        try {
            while (result != null && result.loadNextBatch()) {
                // The layouts are the same but for the names of fields, so the buffers move over as they are.
                try (ArrowRecordBatch buffers = new VectorUnloader(result.getVectorSchemaRoot()).getRecordBatch()) {
                    new VectorLoader(batch).load(buffers);
                }
                if (batch.getRowCount() > 0) {
                    return true;
                }
            }
            return false;
        } catch (IOException failure) {
            throw context.gate().failed("read", failure);
        }
    }

    private void endQuery() {
        GroupReader files = reader;
        DuckDbSession ended = session;
        reader = null;
        session = null;
        result = null;
        try (files) {
            if (ended != null) {
                ended.close();
            }
        }
    }
}
