package dev.forebay.lake.index;

import static java.util.Objects.requireNonNull;

import dev.forebay.disk.LocalDisk;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.SecondaryIndex;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Runs one task: stages one index's file for one base file, in the columns that the base file was written with. */
public final class IndexBuilder {
    /** The least that DuckDB puts in a row group. */
    private static final long BLOCK_ROWS = 2048;

    /** Every look-up reads the directory. */
    private static final long MOST_BLOCKS = 8192;

    private static final int BLOCKS_PER_QUERY = 64;

    private final TableContext context;
    private final DuckDbSession session;
    private final Cancellation cancellation;
    private final DataFile base;
    private final IndexId id;
    private final Column column;

    public IndexBuilder(TableContext context, DuckDbSession session, Rewrite.Task task, Cancellation cancellation) {
        base = task.inputs().get(0);
        id = IndexId.parse(task.rewrite());
        this.context = context.with(FileSchemas.tableAt(context.table(), base.schemaVersion()));
        this.session = session;
        this.cancellation = cancellation;
        column = this.context.table().findColumn(id.column()).orElseThrow();
    }

    /** The result's file id is the name that the file is to get. */
    public DataFile stage() throws IOException, SQLException {
        String name = id.fileName(context.table(), base);
        try (GroupReader reader = new GroupReader(context);
                ParquetCache.Draft draft = context.resources().cache().draft()) {
            Changes rows = reader.baseFiles(List.of(base)).orElseThrow();
            try (IndexWriter writer = new IndexWriter(draft.path())) {
                addFilters(rows, writer);
                if (id.kind() == SecondaryIndex.Kind.SORTED) {
                    addBlocks(rows, writer);
                }
                writer.finish(name);
            }
            // A worker in another process hears of no drop, and must not bring the folder back.
            if (context.files().status(context.folder().properties()).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.NOT_FOUND, "Table " + context.table().name() + " was dropped");
            }
            // Cleaning tells a staged file's age by the end of its name.
            String path = ".hoodie/.forebay/staged/%s_%s.index"
                    .formatted(
                            UUID.randomUUID(),
                            InstantTimes.format(context.resources().clock().instant()));
            long bytes =
                    context.files().write(context.folder().root().resolve(path), Envelopes.contentOf(draft.path()));
            return new DataFile(base.partitionPath(), name, path, false, base.rows(), 0, bytes, base.schemaVersion());
        }
    }

    private void addFilters(Changes rows, IndexWriter writer) throws IOException, SQLException {
        String number = SqlText.name(RowIds.ROW_NUMBER);
        for (BloomSection section : BloomSection.of(base.rows())) {
            long[] words = new long[section.pages() * BloomSection.PAGE_WORDS];
            String query = "SELECT %1$s, %2$s FROM (%3$s) WHERE %2$s BETWEEN %4$s AND %5$s"
                    .formatted(
                            inArrowForm(SqlText.name(column)),
                            number,
                            rows.select(List.of(column, RowIds.ROW_NUMBER)),
                            section.firstRow(),
                            section.firstRow() + section.rows() - 1);
            ArrowReader result = session.query(query, context.resources().allocator());
            int seen = 0;
            while (result.loadNextBatch()) {
                checkNotCancelled();
                VectorSchemaRoot batch = result.getVectorSchemaRoot();
                BigIntVector numbers = (BigIntVector) batch.getVector(1);
                for (int row = 0; row < batch.getRowCount(); row++) {
                    Object value = VectorValues.read(batch.getVector(0), column.type(), row);
                    if (value != null) {
                        section.add(words, numbers.get(row), IndexKeys.hashOf(value));
                    }
                }
                seen += batch.getRowCount();
            }
            // A filter that missed a row would hide it from queries.
            if (seen != section.rows()) {
                throw new IOException("the file " + base.path() + " gave fewer rows than its commit says");
            }
            writer.addSection(words);
        }
    }

    private void addBlocks(Changes rows, IndexWriter writer) throws IOException, SQLException {
        List<Column> columns = context.table().columns();
        String query = "SELECT %1$s FROM (%2$s) WHERE %3$s IS NOT NULL ORDER BY %3$s"
                .formatted(SqlText.names(columns), rows.select(columns), SqlText.name(column));
        LocalDisk local = new LocalDisk();
        try (ParquetCache.Draft folder = context.resources().cache().draft()) {
            try {
                session.writeParquetParts(query, folder.path(), Math.max(BLOCK_ROWS, base.rows() / MOST_BLOCKS));
                List<Path> parts = local.list(folder.path());
                for (int from = 0; from < parts.size(); from += BLOCKS_PER_QUERY) {
                    checkNotCancelled();
                    addBlocks(parts.subList(from, Math.min(parts.size(), from + BLOCKS_PER_QUERY)), writer);
                }
            } finally {
                local.delete(folder.path());
            }
        }
    }

    /** Each block's bounds are those of its own rows, so nothing but speed rests on their order. */
    private void addBlocks(List<Path> parts, IndexWriter writer) throws IOException, SQLException {
        String bounds = IntStream.range(0, parts.size())
                .mapToObj(part -> "SELECT CAST(%1$s AS BIGINT), count(*), %2$s, %3$s FROM %4$s"
                        .formatted(
                                part,
                                inArrowForm("min(" + SqlText.name(column) + ")"),
                                inArrowForm("max(" + SqlText.name(column) + ")"),
                                SqlText.readParquet(parts.get(part))))
                .collect(Collectors.joining(" UNION ALL "));
        ArrowReader result = session.query(bounds, context.resources().allocator());
        int seen = 0;
        while (result.loadNextBatch()) {
            VectorSchemaRoot batch = result.getVectorSchemaRoot();
            for (int row = 0; row < batch.getRowCount(); row++, seen++) {
                Object least = VectorValues.read(batch.getVector(2), column.type(), row);
                if (least != null) {
                    writer.addBlock(
                            parts.get((int) ((BigIntVector) batch.getVector(0)).get(row)),
                            (int) ((BigIntVector) batch.getVector(1)).get(row),
                            least,
                            requireNonNull(VectorValues.read(batch.getVector(3), column.type(), row)));
                }
            }
        }
        if (seen != parts.size()) {
            throw new IOException("the blocks of an index of " + base.path() + " could not be read back");
        }
    }

    private String inArrowForm(String value) {
        return TypeForm.STORED.convert(value, column.type(), TypeForm.ARROW);
    }

    private void checkNotCancelled() {
        if (cancellation.isCancelled()) {
            throw new ForebayException(
                    ErrorCode.CANCELLED,
                    "The indexing of table " + context.table().name() + " was cancelled");
        }
    }
}
