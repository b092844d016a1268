package dev.forebay.sql.scan;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.Input;
import dev.forebay.sql.query.Moment;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryResult;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.sql.query.QueryShape;
import dev.forebay.sql.query.TableView;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A {@link Selection} of the snapshot view as a query. It may name change columns, which are NULL but for the op. */
public final class SnapshotQuery {
    private static final String VIEW = "snapshot";

    private final TableDefinition table;
    private final List<Column> columns;
    private final Set<Column> read = new HashSet<>();
    private final List<Filter> pruning = new ArrayList<>();
    private final StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");

    private Moment moment = new Moment.Now();
    private boolean sorted;

    private SnapshotQuery(
            TableDefinition table, List<Column> columns, List<Filter> filters, Function<String, Column> lookUp) {
        this.table = table;
        this.columns = columns;
        read.addAll(columns);
        for (Filter filter : filters) {
            Column column = lookUp.apply(filter.column());
            Filter typed = new Filter(column.name(), filter.operator(), filter.values()).typed(column.type());
            where.add(Literals.condition(valueOf(column), column.type(), typed));
            read.add(column);
            if (ChangeColumn.of(column).isEmpty()) {
                pruning.add(typed);
            }
        }
    }

    public static SnapshotQuery ofRows(TableDefinition table, Selection selection) {
        return new SnapshotQuery(table, selection.snapshotColumns(table), selection.filters(), table::column);
    }

    public static SnapshotQuery asChanges(TableDefinition table, Selection selection) {
        return new SnapshotQuery(table, selection.changeColumns(table), selection.filters(), table::changeColumn);
    }

    public TableDefinition table() {
        return table;
    }

    /** @param sort whether the rows must come in the same order each time */
    SnapshotQuery at(Moment other, boolean sort) {
        moment = other;
        sorted = sort;
        return this;
    }

    public QueryResult open(QueryRunner runner, Run run) {
        Input input = new Input(
                VIEW,
                new TableView(table, TableView.Kind.SNAPSHOT, moment, false),
                table.columns().stream().filter(read::contains).toList(),
                pruning,
                true);
        PlannedQuery query = new PlannedQuery(
                List.of(),
                columns.stream()
                        .map(this::valueOf)
                        .collect(Collectors.joining(
                                ", ", "SELECT ", " FROM " + VIEW + where + (sorted ? " ORDER BY ALL" : ""))),
                new QueryShape(false, sorted),
                List.of(input.withImpliedFilters()),
                columns.stream()
                        .map(column -> new ResultColumn(column.name(), column.type()))
                        .toList());
        return runner.openAtItsPosition(
                query, new Output(Output.of(query).expressions(), ArrowSchemas.of(columns)), run);
    }

    private String valueOf(Column column) {
        String operation = Literals.text(
                table.isKeyed() && !table.options().hasFullChangelog() ? ChangeColumn.UPSERT : ChangeColumn.INSERT);
        return ChangeColumn.of(column)
                .map(added -> Literals.cast(added == ChangeColumn.OP ? operation : "NULL", column.type()))
                .orElse(Names.quote(column.name()));
    }
}
