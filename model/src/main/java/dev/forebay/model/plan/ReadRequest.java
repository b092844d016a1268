package dev.forebay.model.plan;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * What an engine wants to read. Begin with {@link #snapshot} or {@link #changes}.
 *
 * @param table as the engine saw it. If its columns have changed since, planning ends in {@code CONFLICT}.
 * @param columns in the order wanted. With none, batches have a row count and no vectors.
 * @param filters on any columns of the view, wanted or not. They are exact: no row that fails one is given.
 * @param splitBytes the size above which a base file is divided at its row groups
 * @param mergeBytes see {@link #withMergeBytes}
 * @param lease how long the pin is kept after it was made or last renewed
 * @param ordered whether a split must give its rows in the same order each time
 * @param deletes see {@link #withDeletes}
 */
public record ReadRequest(
        TableDefinition table,
        View view,
        List<String> columns,
        List<Filter> filters,
        long splitBytes,
        long mergeBytes,
        Duration lease,
        boolean ordered,
        boolean deletes) {
    public static final long DEFAULT_SPLIT_BYTES = 128L << 20;
    public static final long DEFAULT_MERGE_BYTES = 128L << 20;
    public static final Duration DEFAULT_LEASE = Duration.ofMinutes(10);
    public static final Duration MAX_LEASE = Duration.ofHours(24);

    /** Which rows are read. */
    public sealed interface View {}

    /** The table with every write that was acknowledged before planning began. */
    public record Now() implements View {}

    /** As {@code AT (TIMESTAMP => time)}. */
    public record AtTime(Instant time) implements View {}

    /** As {@code AT (SAVEPOINT => name)}. */
    public record AtSavepoint(String name) implements View {}

    /** The fold of the changes before a position. */
    public record AtPosition(Position position) implements View {}

    /** The rows of {@code t$changes} from one place up to, and without, another. Neither is {@code SNAPSHOT}. */
    public record Changes(Start from, Start to) implements View {}

    public ReadRequest {
        columns = List.copyOf(columns);
        filters = List.copyOf(filters);
        if (deletes && view instanceof Changes) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Changes hold their deletes anyway; read the column _op");
        }
        if (splitBytes < 1 || mergeBytes < 1) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The size of a split, and of a merge, must be at least 1 byte");
        }
        if (lease.toMillis() < 1 || lease.compareTo(MAX_LEASE) > 0) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "A lease must last from 1 ms to 24 hours");
        }
    }

    /** All the rows and columns of the table as it is now. */
    public static ReadRequest snapshot(TableDefinition table) {
        return new ReadRequest(
                table,
                new Now(),
                names(table.columns()),
                List.of(),
                DEFAULT_SPLIT_BYTES,
                DEFAULT_MERGE_BYTES,
                DEFAULT_LEASE,
                true,
                false);
    }

    /** With all of {@link TableDefinition#changeColumns}. {@code t$changes} is from {@code EARLIEST} to {@code LATEST}. */
    public static ReadRequest changes(TableDefinition table, Start from, Start to) {
        return snapshot(table).at(new Changes(from, to)).select(names(table.changeColumns()));
    }

    public ReadRequest at(View other) {
        return new ReadRequest(table, other, columns, filters, splitBytes, mergeBytes, lease, ordered, deletes);
    }

    public ReadRequest select(List<String> wanted) {
        return new ReadRequest(table, view, wanted, filters, splitBytes, mergeBytes, lease, ordered, deletes);
    }

    /** With these filters as well. */
    public ReadRequest where(List<Filter> more) {
        return new ReadRequest(
                table,
                view,
                columns,
                Stream.concat(filters.stream(), more.stream()).toList(),
                splitBytes,
                mergeBytes,
                lease,
                ordered,
                deletes);
    }

    public ReadRequest withSplitBytes(long bytes) {
        return new ReadRequest(table, view, columns, filters, bytes, mergeBytes, lease, ordered, deletes);
    }

    /** About the most memory in which a split's reader holds the keys of newer changes. More take several passes. */
    public ReadRequest withMergeBytes(long bytes) {
        return new ReadRequest(table, view, columns, filters, splitBytes, bytes, lease, ordered, deletes);
    }

    public ReadRequest withLease(Duration duration) {
        return new ReadRequest(table, view, columns, filters, splitBytes, mergeBytes, duration, ordered, deletes);
    }

    /** For a reader that never resumes within a split. The owner then need not sort the rows that it decodes. */
    public ReadRequest unordered() {
        return new ReadRequest(table, view, columns, filters, splitBytes, mergeBytes, lease, false, deletes);
    }

    /**
     * For a reader that goes on to merge the changes itself. A snapshot then also has each key whose winner is a delete,
     * with its ordering value, and batches end in one more BOOLEAN vector, which is true for those.
     */
    public ReadRequest withDeletes() {
        return new ReadRequest(table, view, columns, filters, splitBytes, mergeBytes, lease, ordered, true);
    }

    /** A column of the view. Only {@link Changes} has the change columns. */
    public Column column(String name) {
        return view instanceof Changes ? table.changeColumn(name) : table.column(name);
    }

    public List<Column> wantedColumns() {
        return columns.stream().map(this::column).toList();
    }

    /** The filters, with their columns' own spelling and values of their columns' classes. */
    public List<Filter> typedFilters() {
        return filters.stream()
                .map(filter -> {
                    Column column = column(filter.column());
                    return new Filter(column.name(), filter.operator(), filter.values()).typed(column.type());
                })
                .toList();
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
