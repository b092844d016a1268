package dev.forebay.lake.rewrite;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.lake.merge.RowRemoval;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** The rows that a statement removes from an append table, in a local file that is sorted by the file they are in. */
final class DoomedRows implements AutoCloseable {
    private static final String NUMBER = SqlText.name(RowIds.ROW_NUMBER);

    private final TableContext context;
    private final Map<DataFile, Long> counts = new LinkedHashMap<>();
    private ParquetCache.@Nullable Draft draft;

    DoomedRows(TableContext context) {
        this.context = context;
    }

    /** Reads the ids, of which any may come twice, and gives those of {@code files} that they are in. Call it once. */
    List<DataFile> take(BatchStream rowIds, List<DataFile> files) throws IOException, SQLException {
        ArrowFeed feed = feedOf(rowIds);
        try (DuckDbSession session = context.resources().duckDb().session(List.of())) {
            note(session, session.register(feed, feed.allocator(), "id"), files);
        } catch (SQLException failure) {
            feed.rethrowFailure();
            throw failure;
        }
        return List.copyOf(counts.keySet());
    }

    /** In place of {@link #take}: finds one equal row in the files for each that is given. */
    List<DataFile> takeEqual(BatchStream rows, List<DataFile> files) throws IOException, SQLException {
        List<Column> columns = context.table().columns();
        ArrowFeed feed = feedOf(rows);
        try (ParquetCache.Draft copy = context.resources().cache().draft();
                GroupReader reader = new GroupReader(context);
                DuckDbSession session = context.resources().duckDb().session(columns)) {
            // The search reads them twice, and a stream can be read once.
            long wanted = session.writeParquet(
                    Changes.fromArrow(session.register(feed, feed.allocator(), Changes.outputs(columns)))
                            .select(columns),
                    copy.path());
            Changes deletes = Changes.from(SqlText.readParquet(copy.path()), SqlText::name, "true", "0");
            Changes stored = reader.baseFiles(files).orElse(Changes.none());
            if (note(
                            session,
                            "(%s) AS found(id)".formatted(RowRemoval.idsOfRemoved(context.table(), stored, deletes)),
                            files)
                    < wanted) {
                throw gone();
            }
        } catch (SQLException failure) {
            feed.rethrowFailure();
            throw failure;
        }
        return List.copyOf(counts.keySet());
    }

    boolean takesAllOf(DataFile file) {
        return counts.getOrDefault(file, 0L) == file.rows();
    }

    Changes among(DataFile file, Changes rows) {
        return takesAllOf(file) ? rows : joined(file, rows, "SEMI");
    }

    Changes sparedAmong(DataFile file, Changes rows) {
        return joined(file, rows, "ANTI");
    }

    @Override
    public void close() {
        if (draft != null) {
            draft.close();
        }
    }

    private static ArrowFeed feedOf(BatchStream stream) {
        return new ArrowFeed(stream.batch(), () -> stream.next() ? Optional.of(stream.batch()) : Optional.empty());
    }

    /** Gives how many different rows the relation's column {@code id} names. */
    private long note(DuckDbSession session, String ids, List<DataFile> files) throws IOException, SQLException {
        draft = context.resources().cache().draft();
        long rows = session.writeParquet(
                "SELECT DISTINCT %s AS tag, %s AS number FROM %s ORDER BY ALL"
                        .formatted(RowIds.tagSql("id"), RowIds.rowNumberSql("id"), ids),
                draft.path());
        count(session, files.stream().collect(Collectors.toMap(RowIds::tagOf, file -> file)));
        return rows;
    }

    private ForebayException gone() {
        return new ForebayException(
                ErrorCode.CONFLICT,
                "A row to be removed is no longer in table " + context.table().name());
    }

    private void count(DuckDbSession session, Map<String, DataFile> byTag) throws IOException, SQLException {
        ArrowReader result = session.query(
                "SELECT tag, count(*), max(CASE WHEN number >= 0 THEN number ELSE %d END) FROM %s GROUP BY tag ORDER BY tag"
                        .formatted(Long.MAX_VALUE, source()),
                context.resources().allocator());
        while (result.loadNextBatch()) {
            VectorSchemaRoot batch = result.getVectorSchemaRoot();
            for (int row = 0; row < batch.getRowCount(); row++) {
                DataFile file = byTag.get(String.valueOf(batch.getVector(0).getObject(row)));
                if (file == null || ((BigIntVector) batch.getVector(2)).get(row) >= file.rows()) {
                    throw gone();
                }
                counts.put(file, ((BigIntVector) batch.getVector(1)).get(row));
            }
        }
    }

    private Changes joined(DataFile file, Changes rows, String kind) {
        String numbers = "SELECT number AS _forebay_doomed FROM %s WHERE tag = %s"
                .formatted(source(), SqlText.literal(RowIds.tagOf(file)));
        return columns -> "SELECT %s FROM (%s) %s JOIN (%s) ON %s = _forebay_doomed"
                .formatted(
                        Changes.outputs(columns),
                        rows.select(Changes.including(columns, List.of(RowIds.ROW_NUMBER))),
                        kind,
                        numbers,
                        NUMBER);
    }

    private String source() {
        return SqlText.readParquet(requireNonNull(draft).path());
    }
}
