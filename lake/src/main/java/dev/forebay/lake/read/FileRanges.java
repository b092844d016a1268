package dev.forebay.lake.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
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
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Prunes base files by the least and greatest values in their footers, each read once, when a filter first asks. */
public final class FileRanges {
    /** Those whose statistics are exact: footers cut text short, and leave NaN out. */
    private static final Set<ColumnType> EXACT = Set.of(
            ColumnType.Scalar.TINYINT,
            ColumnType.Scalar.SMALLINT,
            ColumnType.Scalar.INTEGER,
            ColumnType.Scalar.BIGINT,
            ColumnType.Scalar.DATE,
            ColumnType.Scalar.TIMESTAMP,
            ColumnType.Scalar.TIMESTAMPTZ);

    private final TableContext context;
    /** A file's entry goes once no state of the table holds the file. */
    private final Map<DataFile, Map<Column, ValueRange>> ranges = Collections.synchronizedMap(new WeakHashMap<>());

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
            boolean safe =
                    table.orderingColumn().isEmpty() || table.primaryKey().contains(column);
            if (safe
                    && EXACT.contains(column.type())
                    && !table.partitionColumns().contains(column)) {
                load(kept, column);
                kept = kept.stream()
                        .filter(group ->
                                rangeOf(group, column).map(filter::mayMatch).orElse(true))
                        .toList();
            }
        }
        return kept;
    }

    private Optional<ValueRange> rangeOf(FileGroup group, Column column) {
        return soleFile(group).map(ranges::get).map(known -> known.get(column));
    }

    /** Tombstones count as another file: their keys can lie outside the base file's range, and hide fresh rows. */
    private static Optional<DataFile> soleFile(FileGroup group) {
        return Optional.ofNullable(group.base())
                .filter(base -> base.rows() > 0 && group.logs().isEmpty() && !group.hasTombstones());
    }

    private void load(List<FileGroup> groups, Column column) throws IOException, SQLException {
        Map<Path, DataFile> missing = new HashMap<>();
        groups.stream()
                .filter(group -> rangeOf(group, column).isEmpty())
                .flatMap(group -> soleFile(group).stream())
                .forEach(file -> missing.put(context.folder().of(file), file));
        if (missing.isEmpty()) {
            return;
        }
        String query =
                """
                SELECT file_name, min(CAST(stats_min_value AS %1$s)), max(CAST(stats_max_value AS %1$s)),
                    sum(stats_null_count) > 0
                FROM parquet_metadata(%2$s) WHERE path_in_schema = %3$s GROUP BY file_name
                HAVING count(stats_null_count) = count(*)
                    AND bool_and(stats_min_value IS NOT NULL OR stats_null_count = row_group_num_rows)
                """.formatted(column.type(), SqlText.files(missing.keySet()), SqlText.literal(column.lakeName()));
        try (DuckDbSession session = context.resources().duckDb().session(List.of())) {
            ArrowReader result = session.query(query, context.resources().allocator());
            while (result.loadNextBatch()) {
                VectorSchemaRoot batch = result.getVectorSchemaRoot();
                for (int row = 0; row < batch.getRowCount(); row++) {
                    DataFile file = missing.get(
                            Path.of(String.valueOf(batch.getVector(0).getObject(row))));
                    ValueRange range = new ValueRange(
                            VectorValues.read(batch.getVector(1), column.type(), row),
                            VectorValues.read(batch.getVector(2), column.type(), row),
                            ((BitVector) batch.getVector(3)).get(row) == 1);
                    ranges.computeIfAbsent(requireNonNull(file), any -> new ConcurrentHashMap<>())
                            .put(column, range);
                }
            }
        }
    }
}
