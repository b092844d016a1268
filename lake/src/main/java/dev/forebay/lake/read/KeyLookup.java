package dev.forebay.lake.read;

import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.MergeSql;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import java.io.IOException;
import java.sql.SQLException;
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

/** The winning changes of some keys, as DuckDB finds them. */
final class KeyLookup implements BatchStream {
    private final TableContext context;
    private final List<Column> columns;
    private final BufferAllocator allocator;
    private final Runnable unpin;
    private final GroupReader reader;
    private final VectorSchemaRoot batch;
    private @Nullable DuckDbSession session;
    private @Nullable ArrowReader found;
    private boolean closed;

    KeyLookup(TableContext context, List<Column> columns, BufferAllocator allocator, Runnable unpin) {
        this.context = context;
        this.columns = columns;
        this.allocator = allocator;
        this.unpin = unpin;
        reader = new GroupReader(context);
        batch = VectorSchemaRoot.create(ArrowSchemas.forMerge(context.table(), columns), allocator);
    }

    void start(List<FileGroup> groups, VectorSchemaRoot keys) throws IOException, SQLException {
        Optional<Changes> all = reader.everything(groups);
        if (all.isEmpty()) {
            return;
        }
        session = context.resources().duckDb().session(columns);
        List<Column> key = context.table().primaryKey();
        ArrowFeed feed = ArrowFeed.of(keys);
        String source = session.register(feed, feed.allocator(), SqlText.names(key));
        String wanted = key.stream()
                .map(column -> TypeForm.ARROW.convert(SqlText.name(column), column.type(), TypeForm.STORED) + " AS "
                        + SqlText.name(column))
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + source));
        String outputs = columns.stream()
                .map(column -> TypeForm.STORED.convert(SqlText.name(column), column.type(), TypeForm.ARROW) + ", ")
                .collect(Collectors.joining());
        String winners = new MergeSql(context.table())
                .winners(all.get(), () -> wanted)
                .select(columns.stream().distinct().toList());
        found = session.query(
                "SELECT %s%s, %s FROM (%s)".formatted(outputs, MetaColumns.DELETED, Changes.SEQUENCE, winners),
                allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        try {
            while (found != null && found.loadNextBatch()) {
                // The layouts are the same but for the names of fields, so the buffers move over as they are.
                try (ArrowRecordBatch buffers = new VectorUnloader(found.getVectorSchemaRoot()).getRecordBatch()) {
                    new VectorLoader(batch).load(buffers);
                }
                if (batch.getRowCount() > 0) {
                    return true;
                }
            }
        } catch (IOException failure) {
            throw context.gate().failed("read", failure);
        }
        found = null;
        return false;
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        batch.close();
        try (reader) {
            if (session != null) {
                session.close();
            }
        } finally {
            unpin.run();
        }
    }
}
