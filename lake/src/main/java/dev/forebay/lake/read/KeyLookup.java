package dev.forebay.lake.read;

import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.ChangeStream;
import dev.forebay.lake.merge.MergeSql;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The winning changes of some keys, as DuckDB finds them. */
final class KeyLookup implements BatchStream {
    private final TableDefinition table;
    private final Runnable unpin;
    private final ChangeStream found;
    private boolean closed;

    KeyLookup(TableContext context, List<Column> columns, BufferAllocator allocator, Runnable unpin) {
        this.unpin = unpin;
        table = context.table();
        found = new ChangeStream(context, context.resources().duckDb(), columns, allocator);
    }

    void start(List<FileGroup> groups, VectorSchemaRoot keys) throws IOException, SQLException {
        if (groups.stream().anyMatch(group -> !group.files().isEmpty())) {
            found.start((reader, session) -> reader.everything(groups).map(all -> {
                String wanted = register(keys, session);
                return new MergeSql(table).winners(all, () -> wanted, table.primaryKey());
            }));
        }
    }

    /** Of every key. No key is in two groups, so they are merged one at a time. */
    void startWhole(List<FileGroup> groups) {
        MergeSql merge = new MergeSql(table);
        for (FileGroup group : groups) {
            group.files().forEach(found::makeRoomFor);
            found.add((reader, session) -> reader.everything(List.of(group))
                    .map(all -> group.logs().isEmpty() ? all : merge.standing(all, all)));
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return found.batch();
    }

    @Override
    public boolean next() {
        return found.next();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            found.close();
        } finally {
            unpin.run();
        }
    }

    private String register(VectorSchemaRoot keys, DuckDbSession session) {
        ArrowFeed feed = ArrowFeed.of(keys);
        String source = session.register(feed, feed.allocator(), SqlText.names(table.primaryKey()));
        return table.primaryKey().stream()
                .map(column -> TypeForm.ARROW.convert(SqlText.name(column), column.type(), TypeForm.STORED) + " AS "
                        + SqlText.name(column))
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + source));
    }
}
