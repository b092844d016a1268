package dev.forebay.spark.read;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.table.QueryPositions;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** What a name in a query stands for: a table's snapshot, at present or in the past, or its changes. */
public final class TableView {
    private final TableHandle table;
    private final ReadRequest.View view;

    private TableView(TableHandle table, ReadRequest.View view) {
        this.table = table;
        this.view = view;
    }

    public static TableView now(TableHandle table) {
        return new TableView(table, new ReadRequest.Now());
    }

    public static TableView atTime(TableHandle table, Instant time) {
        return new TableView(table, new ReadRequest.AtTime(time));
    }

    public static TableView atSavepoint(TableHandle table, String name) {
        return new TableView(table, new ReadRequest.AtSavepoint(name));
    }

    public static TableView changes(TableHandle table) {
        return new TableView(table, new ReadRequest.Changes(Start.Named.EARLIEST, Start.Named.LATEST));
    }

    public TableHandle table() {
        return table;
    }

    public boolean isChanges() {
        return view instanceof ReadRequest.Changes;
    }

    public StructType schema() {
        return SparkTypes.schemaOf(visibleColumns());
    }

    /** A materialized view's key, which a query gets only by naming it. */
    public MetadataColumn[] hiddenKey() {
        return columns().stream()
                .filter(this::isHidden)
                .map(column -> new HiddenKey(column.name(), SparkTypes.of(column.type())))
                .toArray(MetadataColumn[]::new);
    }

    public ForebayScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return new ForebayScanBuilder(this, new ReadOptions(options));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableView same && table.equals(same.table) && view.equals(same.view);
    }

    @Override
    public int hashCode() {
        return Objects.hash(table, view);
    }

    @Override
    public String toString() {
        return table.name() + (isChanges() ? "$changes" : "");
    }

    ReadRequest.View view() {
        return view;
    }

    /** A delete carries only its key, so any column of a change can be NULL. */
    List<Column> columns() {
        if (!isChanges()) {
            return table.definition().columns();
        }
        return table.definition().changeColumns().stream()
                .map(column -> new Column(column.id(), column.name(), column.lakeName(), column.type(), true))
                .toList();
    }

    List<Column> visibleColumns() {
        return columns().stream().filter(column -> !isHidden(column)).toList();
    }

    Statistics statistics(List<Filter> filters) {
        return withLatestColumns(
                ReadRequest.snapshot(table.definition()).select(List.of()).where(filters),
                request -> table.client().plans().statistics(request.table(), request.filters()));
    }

    PinnedPlan plan(ReadRequest request) {
        return withLatestColumns(
                request, latest -> new PinnedPlan(table.client().plans(), latest.unordered()));
    }

    /**
     * All of one query's scans of this table read the same state, however the table changes between their starts. The
     * lease ends with the query, unless the splits cannot be read again without it.
     */
    PinnedPlan planForQuery(SparkContext context, ReadRequest request) {
        String query = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
        if (query == null || !endsAtPresent(request)) {
            return plan(request);
        }
        QueryPositions positions = QueryPositions.current(context);
        PinnedPlan pinned;
        synchronized (positions) {
            pinned =
                    plan(positions.of(table).map(first -> endAt(request, first)).orElse(request));
            positions.note(table, pinned.plan().position());
        }
        if (pinned.plan().splits().stream().noneMatch(Split::needsLease)) {
            pinned.releaseAfter(context, Long.parseLong(query));
        }
        return pinned;
    }

    private boolean isHidden(Column column) {
        return table.definition().hasHiddenKey()
                && table.definition().primaryKey().get(0).id() == column.id();
    }

    private static boolean endsAtPresent(ReadRequest request) {
        return request.view() instanceof ReadRequest.Changes changes
                ? changes.to() == Start.Named.LATEST
                : request.view() instanceof ReadRequest.Now && !request.table().isAdopted();
    }

    private static ReadRequest endAt(ReadRequest request, Position position) {
        return request.at(
                request.view() instanceof ReadRequest.Changes changes
                        ? new ReadRequest.Changes(changes.from(), new Start.At(position))
                        : new ReadRequest.AtPosition(position));
    }

    /** A DataFrame outlives an ALTER TABLE, as long as the columns that it reads still exist with their types. */
    private <T> T withLatestColumns(ReadRequest request, Function<ReadRequest, T> call) {
        try {
            return call.apply(request);
        } catch (ForebayException refusal) {
            if (refusal.code() != ErrorCode.CONFLICT) {
                throw refusal;
            }
            TableDefinition latest = table.client()
                    .findTable(table.name())
                    .filter(found -> found.id().equals(request.table().id()))
                    .orElseThrow(() -> refusal);
            UnaryOperator<String> rename = name -> latestName(request.column(name), latest);
            return call.apply(ReadRequest.snapshot(latest)
                    .at(request.view())
                    .select(request.columns().stream().map(rename).toList())
                    .where(request.filters().stream()
                            .map(filter ->
                                    new Filter(rename.apply(filter.column()), filter.operator(), filter.values()))
                            .toList())
                    .withSplitBytes(request.splitBytes()));
        }
    }

    private static String latestName(Column column, TableDefinition latest) {
        return latest.changeColumns().stream()
                .filter(other -> other.id() == column.id() && other.type().equals(column.type()))
                .map(Column::name)
                .findFirst()
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.CONFLICT,
                        "Column '%s' of table %s was dropped or widened after Spark loaded the table; load it again"
                                .formatted(column.name(), latest.name())));
    }

    private record HiddenKey(String name, DataType dataType) implements MetadataColumn {
        @Override
        public boolean isNullable() {
            return false;
        }
    }
}
