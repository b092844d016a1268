package dev.forebay.lake;

import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The files that one read needs. */
public interface LakeScan extends AutoCloseable {
    /** Can be asked for beside an append table's columns, where there are no fresh changes. It names one row of one snapshot. */
    Column ROW_ID = new Column(0, "_forebay_row", "_hoodie_record_key", ColumnType.Scalar.VARCHAR, false);

    /**
     * A DuckDB query for the table's live rows: these files merged with the changes after them. It gives
     * {@code columns} under their display names and with their SQL types; with none, one constant column.
     */
    String sql(List<Column> columns, Optional<FreshRelation> fresh);

    Pruning pruning();

    /** Whether the SQL that it has given is a union of several joins. */
    boolean unitesMerges();

    /**
     * A path as the SQL spells it: a pattern that matches only that path. DuckDB checks its allowed directories against
     * the pattern and against the path, so both forms of a folder must be allowed.
     */
    static String pattern(Path path) {
        return path.toString().replaceAll("[*?\\[]", "[$0]");
    }

    @Override
    void close();

    /**
     * The changes past the flushed position, as DuckDB sees them. A key may come more than once.
     *
     * @param relation gives, each time it is called, the SQL name of a relation that can be read once. Its columns are
     *     those of {@code ArrowSchemas.forMerge} for the columns given, under the same names.
     * @param removesRows whether an append table's changes can hold deletes, each of which takes one equal row away
     * @param range gives bounds on a partition column's values in the changes, if it knows any
     */
    record FreshRelation(
            Function<List<Column>, String> relation,
            long rows,
            boolean removesRows,
            Function<Column, Optional<ValueRange>> range) {
        public FreshRelation(Function<List<Column>, String> relation, long rows, boolean removesRows) {
            this(relation, rows, removesRows, column -> Optional.empty());
        }
    }

    /** How much was kept, of how much. */
    record Pruning(
            int partitionsRead,
            int partitions,
            int fileGroupsRead,
            int fileGroups,
            int filesRead,
            int files,
            @Nullable IndexUse index) {
        public Pruning(
                int partitionsRead, int partitions, int fileGroupsRead, int fileGroups, int filesRead, int files) {
            this(partitionsRead, partitions, fileGroupsRead, fileGroups, filesRead, files, null);
        }
    }

    /** What some indexes leave of the base files that other pruning kept. */
    record IndexUse(List<String> names, int filesIndexed, int files, long rowsRead, long rows) {}
}
