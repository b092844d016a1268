package dev.forebay.lake.read;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Prunes base files by the least and greatest values in their footers, each read once, when a filter first asks. */
public final class FileRanges {
    /** With decimals, the types whose statistics bound every value. Those of floats leave NaN out. */
    private static final Set<ColumnType> BOUNDED = Set.of(
            ColumnType.Scalar.TINYINT,
            ColumnType.Scalar.SMALLINT,
            ColumnType.Scalar.INTEGER,
            ColumnType.Scalar.BIGINT,
            ColumnType.Scalar.VARCHAR,
            ColumnType.Scalar.UUID,
            ColumnType.Scalar.DATE,
            ColumnType.Scalar.TIMESTAMP,
            ColumnType.Scalar.TIMESTAMPTZ);

    /**
     * A writer that cuts long text short rounds the greatest value up, so both are still bounds. DuckDB shows a bound
     * that is not valid UTF-8 with {@code \x} escapes, which sort elsewhere, and INT96 has no agreed order.
     */
    private static final String FOOTERS = """
            SELECT file_name, min(low), max(high), sum(stats_null_count) > 0
            FROM (SELECT *, TRY_CAST(stats_min_value AS %1$s) AS low, TRY_CAST(stats_max_value AS %1$s) AS high
                FROM parquet_metadata(%2$s) WHERE path_in_schema = %3$s)
            GROUP BY file_name
            HAVING count(stats_null_count) = count(*) AND bool_and(stats_null_count = row_group_num_rows OR (
                low IS NOT NULL AND high IS NOT NULL AND type <> 'INT96'
                AND NOT contains(stats_min_value, '\\x') AND NOT contains(stats_max_value, '\\x')))
            """;

    /** Bounds the copies of remote files that are held at once. */
    private static final int FILES_PER_QUERY = 256;

    private static final ValueRange ONLY_NULL = new ValueRange(null, null, true);

    private final TableContext context;
    /** Empty where a footer tells nothing. A file's entry goes once no state of the table holds the file. */
    private final Map<DataFile, Map<Column, Optional<ValueRange>>> ranges =
            Collections.synchronizedMap(new WeakHashMap<>());

    public FileRanges(TableContext context) {
        this.context = context;
    }

    /** Leaves out the groups that are one base file in which no row passes, unless its rows can hide others. */
    List<FileGroup> prune(List<FileGroup> groups, List<Filter> filters) throws IOException, SQLException {
        TableDefinition table = context.table();
        List<FileGroup> kept = groups;
        for (Filter filter : filters) {
            Column column = table.column(filter.column());
            // Without an ordering column a base row beats nothing. With one, it may beat a fresh row that passes.
            boolean safe = table.orderingColumn().isEmpty() || table.mergeKey().contains(column);
            boolean bounded = BOUNDED.contains(column.type()) || column.type() instanceof ColumnType.Decimal;
            if (safe && bounded && !table.partitionColumns().contains(column)) {
                load(kept, column);
                kept = kept.stream()
                        .filter(group -> soleFile(group)
                                .flatMap(file -> knownOf(file).getOrDefault(column, Optional.empty()))
                                .map(filter::mayMatch)
                                .orElse(true))
                        .toList();
            }
        }
        return kept;
    }

    private Map<Column, Optional<ValueRange>> knownOf(DataFile file) {
        return ranges.computeIfAbsent(file, any -> new ConcurrentHashMap<>());
    }

    /** Tombstones count as another file: their keys can lie outside the base file's range, and hide fresh rows. */
    private static Optional<DataFile> soleFile(FileGroup group) {
        return Optional.ofNullable(group.base())
                .filter(base -> base.rows() > 0 && group.logs().isEmpty() && !group.hasTombstones());
    }

    private void load(List<FileGroup> groups, Column column) throws IOException, SQLException {
        Map<Optional<Column>, List<DataFile>> missing = groups.stream()
                .flatMap(group -> soleFile(group).stream())
                .filter(file -> !knownOf(file).containsKey(column))
                .collect(Collectors.groupingBy(file -> FileSchemas.storedAs(context.table(), file, column)));
        for (Map.Entry<Optional<Column>, List<DataFile>> alike : missing.entrySet()) {
            List<DataFile> files = alike.getValue();
            if (alike.getKey().isEmpty()) {
                files.forEach(file -> knownOf(file).put(column, Optional.of(ONLY_NULL)));
                continue;
            }
            for (int from = 0; from < files.size(); from += FILES_PER_QUERY) {
                List<DataFile> some = files.subList(from, Math.min(files.size(), from + FILES_PER_QUERY));
                Map<DataFile, ValueRange> read =
                        readFooters(some, alike.getKey().get().lakeName(), column.type());
                some.forEach(file -> knownOf(file).put(column, Optional.ofNullable(read.get(file))));
            }
        }
    }

    private Map<DataFile, ValueRange> readFooters(List<DataFile> files, String name, ColumnType type)
            throws IOException, SQLException {
        Map<DataFile, ValueRange> read = new HashMap<>();
        try (ParquetCache.Lease lease = context.resources().cache().lease();
                DuckDbSession session = context.resources().duckDb().session(List.of())) {
            List<Path> paths = lease.readable(
                    context.files().disk(),
                    files.stream().map(context.folder()::of).toList());
            List<String> names = paths.stream().map(Path::toString).toList();
            ArrowReader result = session.query(
                    FOOTERS.formatted(TypeForm.ARROW.nameOf(type), SqlText.files(paths), SqlText.literal(name)),
                    context.resources().allocator());
            while (result.loadNextBatch()) {
                VectorSchemaRoot batch = result.getVectorSchemaRoot();
                for (int row = 0; row < batch.getRowCount(); row++) {
                    read.put(
                            files.get(names.indexOf(
                                    String.valueOf(batch.getVector(0).getObject(row)))),
                            new ValueRange(
                                    VectorValues.read(batch.getVector(1), type, row),
                                    VectorValues.read(batch.getVector(2), type, row),
                                    ((BitVector) batch.getVector(3)).get(row) == 1));
                }
            }
        }
        return read;
    }
}
