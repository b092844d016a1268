package dev.forebay.sql.view;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.table.ViewOptions;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.query.Input;
import dev.forebay.sql.query.Moment;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.TableView;
import dev.forebay.sql.syntax.Placeholders;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import dev.forebay.sql.view.plan.NotIncremental;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.UniqueKeys;
import dev.forebay.sql.view.plan.ViewPlanner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Works out the table that a CREATE MATERIALIZED VIEW asks for. */
record ViewDesign(ViewMeans means, Statement.CreateView create, Run run) {
    TableSpec spec() {
        String sql = create.query().sql();
        if (Placeholders.in(sql).count() > 0) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "The query of a materialized view cannot have parameters");
        }
        PlannedQuery query = means.planner().plan(sql, run);
        List<TableDefinition> sources = sourcesOf(query);
        means.catalog().find(create.name()).ifPresent(old -> refuseCycle(old.id(), sources));
        boolean refreshes = create.options().keySet().stream().map(Names::fold).anyMatch(ViewOptions.REFRESH::equals);
        Map<String, String> options = new TreeMap<>(create.options());
        if (options.keySet().stream().map(Names::fold).noneMatch(TableOptions.CHANGELOG::equals)) {
            options.put(TableOptions.CHANGELOG, "full");
        }
        options.putAll(ViewOptions.spell(
                sql,
                sources.stream()
                        .map(table -> new ViewOptions.Source(table.id(), table.schemaVersion()))
                        .toList(),
                refreshes ? Optional.empty() : keyOf(query),
                sources.stream()
                        .flatMap(table -> table.watermarkType().stream())
                        .findFirst()));
        List<TableSpec.ColumnSpec> columns = new ArrayList<>();
        query.columns().forEach(column -> columns.add(new TableSpec.ColumnSpec(column.name(), column.type(), true)));
        String key = ViewOptions.HIDDEN_KEY;
        while (query.columns().stream().map(column -> Names.fold(column.name())).anyMatch(key::equals)) {
            key = "_" + key;
        }
        columns.add(new TableSpec.ColumnSpec(key, ColumnType.Scalar.BLOB, false));
        return new TableSpec(create.name(), columns, List.of(key), create.partitionedBy(), options);
    }

    static List<TableDefinition> sourcesOf(PlannedQuery query) {
        return query.inputs().stream()
                .map(Input::relation)
                .filter(TableView.class::isInstance)
                .map(relation -> ((TableView) relation).table())
                .distinct()
                .toList();
    }

    /** Also refuses a query that cannot be kept up. */
    private Optional<List<String>> keyOf(PlannedQuery query) {
        for (Input input : query.inputs()) {
            if (!(input.relation() instanceof TableView view
                    && view.kind() == TableView.Kind.SNAPSHOT
                    && view.moment() instanceof Moment.Now)) {
                throw NotIncremental.because("it reads " + input.relation() + ", which is not a table as it is now");
            }
        }
        List<ResultColumn> columns = query.columns();
        try (Session session = means.planning().connect(run)) {
            Step.Relation plan = ViewPlanner.plan(
                    create.query().sql(),
                    columns.stream().map(ResultColumn::type).toList(),
                    this::source,
                    session);
            return UniqueKeys.of(plan.step()).stream()
                    .filter(plan.columns()::containsAll)
                    .findFirst()
                    .map(key -> key.stream()
                            .map(var -> columns.get(plan.columns().indexOf(var)).name())
                            .toList());
        }
    }

    private ViewPlanner.Source source(TableName name) {
        TableDefinition table = means.catalog().table(name);
        return new ViewPlanner.Source(table, table.visibleColumns());
    }

    private void refuseCycle(TableId view, List<TableDefinition> sources) {
        List<TableDefinition> all = means.catalog().tables();
        Set<TableId> reached = new HashSet<>();
        sources.forEach(source -> reached.add(source.id()));
        for (int before = 0; before < reached.size(); ) {
            before = reached.size();
            all.stream()
                    .filter(table -> reached.contains(table.id()))
                    .flatMap(table -> table.options().view().stream())
                    .toList()
                    .forEach(options -> options.sources().forEach(source -> reached.add(source.table())));
        }
        if (reached.contains(view)) {
            throw new ForebayException(
                    ErrorCode.INVALID_DEFINITION,
                    "View %s would read itself, directly or through other views".formatted(create.name()));
        }
    }
}
