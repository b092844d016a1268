package dev.forebay.sql.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.ViewOptions;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.view.flow.Flow;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.UniqueKeys;
import dev.forebay.sql.view.plan.Var;
import dev.forebay.sql.view.plan.ViewPlanner;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Plans a view's query again over the columns that its sources had when it was made, and finds what has changed under it. */
record StoredPlan(ViewMeans means, TableDefinition view) {
    /** Raise it when the layout of any operator's state changes. Each view is then built again. */
    private static final int STATE_FORMAT = 1;

    Step.Relation plan(Run run) {
        try (Session session = means.planning().connect(run)) {
            Step.Relation plan = ViewPlanner.plan(
                    options().query(),
                    view.visibleColumns().stream().map(Column::type).toList(),
                    this::source,
                    session);
            List<Var> key = view.lookUpKey().stream()
                    .map(column -> plan.columns().get(view.indexOf(column)))
                    .toList();
            if (options().key().isPresent()
                    && UniqueKeys.of(plan.step()).stream().noneMatch(key::containsAll)) {
                throw changed("a view that it reads has another key now");
            }
            return plan;
        }
    }

    /** Refuses readings whose columns are no longer what the query named. */
    String fingerprintOf(List<Flow.Reading> readings) {
        StringBuilder all = new StringBuilder(STATE_FORMAT + " " + options().query() + " " + view.columns());
        for (Flow.Reading reading : readings) {
            all.append(reading.table().id())
                    .append(reading.table().options().view().flatMap(ViewOptions::key));
            for (Column column : reading.columns()) {
                Optional<Column> now = reading.table().findColumn(column.id());
                if (!now.equals(Optional.of(column))) {
                    throw changed("column '%s' of table %s %s"
                            .formatted(
                                    column.name(),
                                    reading.table().name(),
                                    now.map(other -> difference(column, other)).orElse("was dropped")));
                }
                all.append(column.id()).append(column.type());
            }
        }
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
    }

    static ForebayException changed(String what) {
        return new ForebayException(ErrorCode.INVALID_DEFINITION, what + "; CREATE OR REPLACE the view");
    }

    private ViewPlanner.Source source(TableName name) {
        TableDefinition table = means.catalog().find(name).orElseThrow(() -> changed("table " + name + " was dropped"));
        ViewOptions.Source made = options().sources().stream()
                .filter(source -> source.table().equals(table.id()))
                .findFirst()
                .orElseThrow(() -> changed("table " + name + " was dropped, and another has its name"));
        List<Column> columns = table.columnsAt(made.schemaVersion()).stream()
                .filter(column -> !table.hasHiddenKey()
                        || column.id() != table.primaryKey().get(0).id())
                .map(column -> table.findColumn(column.id())
                        .filter(now ->
                                now.name().equals(column.name()) && now.type().equals(column.type()))
                        .orElse(column))
                .toList();
        return new ViewPlanner.Source(table, columns);
    }

    private ViewOptions options() {
        return view.options().view().orElseThrow();
    }

    private static String difference(Column then, Column now) {
        return then.type().equals(now.type()) ? "is now named '" + now.name() + "'" : "is now a " + now.type();
    }
}
