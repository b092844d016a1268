package dev.forebay.lake.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.duckdb.FilterSql;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.index.Hits;
import dev.forebay.lake.index.IndexSearch;
import dev.forebay.lake.index.RowRange;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The base files of a scan, narrowed by their indexes to rows that may pass its filters. */
final class IndexedBases {
    /** DuckDB reads whole row groups, of about so many rows. */
    private static final long ROW_GROUP_ROWS = 122_880;

    /** Each range opens its file again, and adds to the time that planning takes. */
    private static final int MOST_RANGES = 32;

    private final TableDefinition table;
    private final GroupReader reader;
    private final IndexSearch search;
    private final List<DataFile> bases;
    private final Map<DataFile, Hits> hits;

    /** @param takesBlocks false where a row's place in its base file is wanted */
    IndexedBases(
            TableDefinition table, GroupReader reader, IndexSearch search, List<FileGroup> groups, boolean takesBlocks)
            throws IOException {
        this.table = table;
        this.reader = reader;
        this.search = search;
        bases = basesOf(groups);
        hits = search.find(groups, reader.lease(), takesBlocks);
    }

    /** Whether the filters leave so little that the rows which pass are best found first, and merged afterwards. */
    boolean isSelective() {
        long narrowed = hits.keySet().stream()
                .filter(this::isNarrow)
                .mapToLong(DataFile::rows)
                .sum();
        return narrowed > 0
                && 2 * narrowed
                        >= hits.keySet().stream().mapToLong(DataFile::rows).sum();
    }

    Optional<LakeScan.IndexUse> use() {
        if (search.indexes().isEmpty()) {
            return Optional.empty();
        }
        long rows = bases.stream().mapToLong(DataFile::rows).sum();
        boolean used = isSelective();
        long read = bases.stream()
                .mapToLong(base -> used && isNarrow(base) ? hitsOf(base).rows() : base.rows())
                .sum();
        return Optional.of(new LakeScan.IndexUse(search.indexes(), hits.size(), bases.size(), read, rows));
    }

    /** Every base row of these groups that passes, among others. */
    Optional<Changes> rowsOf(List<FileGroup> groups) throws IOException {
        List<DataFile> whole = new ArrayList<>();
        List<DataFile> inBlocks = new ArrayList<>();
        List<Optional<Changes>> parts = new ArrayList<>();
        for (DataFile base : basesOf(groups)) {
            if (!isNarrow(base)) {
                whole.add(base);
            } else if (!hitsOf(base).blocks().isEmpty()) {
                inBlocks.add(base);
            } else if (hitsOf(base).rows() > 0) {
                List<RowRange> ranges = RowRange.joined(hitsOf(base).ranges(), ROW_GROUP_ROWS);
                if (parts.size() + ranges.size() > MOST_RANGES) {
                    whole.add(base);
                } else {
                    Optional<Changes> file = reader.baseFiles(List.of(base));
                    ranges.forEach(range -> parts.add(file.map(rows -> within(rows, range))));
                }
            }
        }
        parts.add(reader.baseFiles(whole));
        parts.add(reader.partsOfBases(inBlocks, base -> hitsOf(base).blocks()));
        return GroupReader.union(parts);
    }

    /** The changes that pass the filters on indexed columns. */
    Changes passing(Changes changes) {
        Changes passing = changes;
        for (Filter filter : search.filters()) {
            Column column = table.column(filter.column());
            passing = passing.where(FilterSql.of(column, filter).orElseThrow(), List.of(column));
        }
        return passing;
    }

    private boolean isNarrow(DataFile base) {
        Hits found = hits.get(base);
        return found != null && (!found.blocks().isEmpty() || 2 * found.rows() <= base.rows());
    }

    private Hits hitsOf(DataFile base) {
        return requireNonNull(hits.get(base));
    }

    private static Changes within(Changes file, RowRange range) {
        return file.where(
                SqlText.name(RowIds.ROW_NUMBER) + " BETWEEN " + range.from() + " AND " + (range.to() - 1),
                List.of(RowIds.ROW_NUMBER));
    }

    private static List<DataFile> basesOf(List<FileGroup> groups) {
        return groups.stream()
                .flatMap(group -> Stream.ofNullable(group.base()))
                .filter(base -> base.rows() > 0)
                .toList();
    }
}
