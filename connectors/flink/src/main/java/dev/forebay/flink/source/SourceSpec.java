package dev.forebay.flink.source;

import dev.forebay.flink.table.FlinkTypes;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * One read, with all that the planner has pushed into it.
 *
 * @param produced the fields that the query wants
 * @param limit the most rows that the query wants
 */
record SourceSpec(
        TableLink table, ScanOptions options, RowType produced, List<Filter> filters, long limit, boolean watermarked)
        implements Serializable {
    SourceSpec(TableLink table, ScanOptions options, RowType produced) {
        this(table, options, produced, List.of(), Long.MAX_VALUE, false);
    }

    SourceSpec producing(RowType fields) {
        return new SourceSpec(table, options, fields, filters, limit, watermarked);
    }

    SourceSpec withFilters(List<Filter> all) {
        return new SourceSpec(table, options, produced, List.copyOf(all), limit, watermarked);
    }

    SourceSpec withLimit(long rows) {
        return new SourceSpec(table, options, produced, filters, rows, watermarked);
    }

    SourceSpec withWatermarks() {
        return new SourceSpec(table, options, produced, filters, limit, true);
    }

    /** Whether each change has its whole row, and an update the old one too. */
    boolean givesRetractions() {
        return followsKeys() && table.definition().options().hasFullChangelog();
    }

    /** Whether a row replaces the earlier one of its key, and may be a delete. */
    boolean givesUpserts() {
        return followsKeys() && !givesRetractions();
    }

    /** The upsert by which a row stops matching must get through. One that leaves its partition is deleted there. */
    boolean mayFilterBy(String column) {
        return !givesUpserts() || table.definition().mergeKey().contains(table.column(column));
    }

    /** Whether the changes include some that lost to an earlier one, which {@link LateChangeFilter} must drop. */
    boolean hasLateChanges() {
        return givesUpserts()
                && table.definition().orderingColumn().isPresent()
                && !table.definition().isResolved();
    }

    /** For each field of {@link #rowType}. */
    List<Column> columns() {
        return Stream.concat(table.columnsOf(produced).stream(), mergeColumns().stream())
                .toList();
    }

    /** What the readers give: the produced fields, and then {@link #mergeColumns}, with every digit that they have. */
    RowType rowType() {
        List<LogicalType> types = new ArrayList<>(produced.getChildren());
        for (Column column : mergeColumns()) {
            ColumnType type = column.type() == ColumnType.Scalar.TIME ? ColumnType.Scalar.BIGINT : column.type();
            types.add(FlinkTypes.dataTypeOf(type).getLogicalType());
        }
        return RowType.of(types.toArray(LogicalType[]::new));
    }

    ReadRequest snapshotRequest() {
        ReadRequest request = ReadRequest.snapshot(table.definition())
                .select(names(columns().stream()))
                .where(filters)
                .withLease(options.lease());
        if (hasLateChanges()) {
            // A late change must lose to a tombstone too.
            return request.withDeletes();
        }
        return options.at() == null ? request : request.at(new ReadRequest.AtTime(options.at()));
    }

    Selection changeSelection() {
        TableDefinition definition = table.definition();
        Stream<Column> place = Stream.of(ChangeColumn.SHARD, ChangeColumn.OFFSET, ChangeColumn.OP)
                .map(column -> column.columnOf(definition));
        Selection selection = new Selection(names(Stream.concat(columns().stream(), place)), filters);
        // No offset can stand for a time that has not yet come.
        return Start.parse(options.start()) instanceof Start.Since since
                ? selection.where(
                        Filter.of(ChangeColumn.TIME.nameIn(definition), Filter.Operator.GREATER_OR_EQUAL, since.time()))
                : selection;
    }

    private boolean followsKeys() {
        return !options.bounded() && !table.isChanges() && table.definition().isKeyed();
    }

    /** The key and then the ordering column, where the merge rule is applied in Flink. */
    private List<Column> mergeColumns() {
        TableDefinition definition = table.definition();
        return hasLateChanges()
                ? Stream.concat(definition.primaryKey().stream(), definition.orderingColumn().stream())
                        .toList()
                : List.of();
    }

    private static List<String> names(Stream<Column> columns) {
        return columns.map(Column::name).distinct().toList();
    }
}
