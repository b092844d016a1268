package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableSpec;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.generated.ExpressionBinder;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import dev.forebay.sql.syntax.Statement.ColumnDeclaration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs CREATE TABLE, with or without a query. */
public final class TableCreation {
    private final Catalog catalog;
    private final QueryPlanner planner;
    private final Inserts inserts;
    private final ExpressionBinder binder;

    public TableCreation(Catalog catalog, QueryPlanner planner, Inserts inserts, ExpressionBinder binder) {
        this.binder = binder;
        this.catalog = catalog;
        this.planner = planner;
        this.inserts = inserts;
    }

    public void run(Statement.CreateTable create, Run run) {
        if (create.query().isEmpty()) {
            catalog.createTable(spec(create, declaredColumns(create), run), create.ifNotExists());
        } else if (!create.ifNotExists() || catalog.find(create.name()).isEmpty()) {
            createFrom(create, planner.plan(create.query().get().sql(), run), run);
        }
    }

    private void createFrom(Statement.CreateTable create, PlannedQuery query, Run run) {
        try {
            catalog.createFilledTable(
                    spec(create, queryColumns(create, query.columns()), run),
                    table -> inserts.insert(table, query, run));
        } catch (ForebayException failure) {
            if (!create.ifNotExists() || failure.code() != ErrorCode.ALREADY_EXISTS) {
                throw failure;
            }
        }
    }

    private static List<ColumnDeclaration> declaredColumns(Statement.CreateTable create) {
        for (ColumnDeclaration column : create.columns()) {
            if (column.type().isEmpty() && column.expression().isEmpty()) {
                throw invalid(create, "column '" + column.name() + "' needs a type");
            }
        }
        return create.columns();
    }

    /** The query need not give the generated columns. If only those are listed, they follow its own. */
    private static List<ColumnDeclaration> queryColumns(Statement.CreateTable create, List<ResultColumn> given) {
        List<ColumnDeclaration> declared = create.columns();
        long plain = declared.stream()
                .filter(column -> column.expression().isEmpty())
                .count();
        if (plain == 0) {
            return Stream.concat(
                            given.stream()
                                    .map(column -> new ColumnDeclaration(
                                            column.name(), Optional.of(column.type()), true, Optional.empty())),
                            declared.stream())
                    .toList();
        }
        if (declared.size() != given.size() && plain != given.size()) {
            throw invalid(create, "it lists %d columns, but its query gives %d".formatted(plain, given.size()));
        }
        List<ColumnDeclaration> typed = new ArrayList<>();
        int next = 0;
        for (ColumnDeclaration column : declared) {
            if (column.expression().isEmpty()) {
                typed.add(new ColumnDeclaration(
                        column.name(),
                        Optional.of(column.type().orElse(given.get(next++).type())),
                        column.nullable(),
                        Optional.empty()));
            } else {
                typed.add(column);
                next += declared.size() == given.size() ? 1 : 0;
            }
        }
        return typed;
    }

    private TableSpec spec(Statement.CreateTable create, List<ColumnDeclaration> columns, Run run) {
        return new TableSpec(
                create.name(),
                binder.columnsOf(create.name(), columns, run),
                create.primaryKey(),
                create.partitionedBy(),
                create.options());
    }

    private static ForebayException invalid(Statement.CreateTable create, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_DEFINITION, "Cannot create table " + create.name() + ": " + reason);
    }
}
