package dev.forebay.lake.rewrite;

import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.ChangeStream;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Deals changes out by Hudi's bucket hash. They wait in a local file, beside one with each row's bucket, so only their
 * keys pass through Java.
 */
final class BucketSplit implements AutoCloseable {
    private static final String BUCKET = "_forebay_bucket";
    /** Past this many buckets, a sort costs less than a pass over all the rows for each. */
    private static final int MOST_PASSES = 8;

    private final TableContext context;
    private final TableDefinition table;
    private final DuckDbSession session;
    private final int buckets;
    private final List<ParquetCache.Draft> drafts = new ArrayList<>();
    private final Set<Integer> reached = new TreeSet<>();
    private String routed = "";

    BucketSplit(TableContext context, DuckDbSession session, int buckets) {
        this.context = context;
        this.session = session;
        this.buckets = buckets;
        table = context.table();
    }

    /** Reads the changes, and gives the buckets that get any. Call it once. */
    Set<Integer> take(Changes changes) throws IOException, SQLException {
        String rows = spool(changes.select(Changes.including(MetaColumns.LEADING, table.columns())));
        routed = "(SELECT * FROM %s AS _forebay_rows POSITIONAL JOIN %s AS _forebay_routes)"
                .formatted(rows, routesOf(rows));
        if (reached.size() > MOST_PASSES) {
            routed = spool("SELECT * FROM " + routed + " ORDER BY " + BUCKET);
        }
        return reached;
    }

    Changes bucket(int bucket) {
        return Changes.from(
                routed + " WHERE " + BUCKET + " = " + bucket, SqlText::name, MetaColumns.DELETED, Changes.SEQUENCE);
    }

    @Override
    public void close() {
        drafts.forEach(ParquetCache.Draft::close);
    }

    /** One database reads the keys and the other writes the routes, so that neither is called from inside itself. */
    private String routesOf(String rows) throws IOException, SQLException {
        List<Column> key = table.recordKeyColumns();
        BufferAllocator allocator = context.resources().allocator();
        try (ChangeStream keys = new ChangeStream(context, context.resources().duckDb(), key, allocator);
                IntVector routes = new IntVector(BUCKET, allocator);
                DuckDbSession writer = context.resources().compactionDuckDb().session(List.of())) {
            keys.start((reader, any) -> Optional.of(Changes.from(rows, SqlText::name, "false", "0")));
            RecordKeys recordKeys = new RecordKeys(table);
            ArrowFeed feed = new ArrowFeed(
                    VectorSchemaRoot.of(routes),
                    () -> keys.next() ? Optional.of(route(keys.batch(), recordKeys, routes)) : Optional.empty());
            Path file = newDraft();
            try {
                writer.writeParquet("SELECT * FROM " + writer.register(feed, allocator, BUCKET), file);
            } catch (SQLException failure) {
                feed.rethrowFailure();
                throw failure;
            }
            return SqlText.readParquet(file);
        }
    }

    private VectorSchemaRoot route(VectorSchemaRoot keys, RecordKeys recordKeys, IntVector routes) {
        ColumnView[] key = ColumnView.of(
                keys.getFieldVectors().subList(0, table.recordKeyColumns().size()));
        boolean[] seen = new boolean[buckets];
        routes.allocateNew(keys.getRowCount());
        for (int row = 0; row < keys.getRowCount(); row++) {
            int bucket = RecordKeys.bucketOf(recordKeys.hash(key, row), buckets);
            routes.set(row, bucket);
            seen[bucket] = true;
        }
        routes.setValueCount(keys.getRowCount());
        IntStream.range(0, buckets).filter(bucket -> seen[bucket]).forEach(reached::add);
        return VectorSchemaRoot.of(routes);
    }

    private String spool(String query) throws IOException, SQLException {
        Path file = newDraft();
        session.writeParquet(query, file);
        return SqlText.readParquet(file);
    }

    private Path newDraft() throws IOException {
        ParquetCache.Draft draft = context.resources().cache().draft();
        drafts.add(draft);
        return draft.path();
    }
}
