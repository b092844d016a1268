package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableSpec;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import java.util.List;
import java.util.stream.IntStream;

/** Runs CREATE TABLE, with or without a query. */
public final class TableCreation {
    private final Catalog catalog;
    private final QueryPlanner planner;
    private final Inserts inserts;

    public TableCreation(Catalog catalog, QueryPlanner planner, Inserts inserts) {
        this.catalog = catalog;
        this.planner = planner;
        this.inserts = inserts;
    }

    public void run(Statement.CreateTable create, Run run) {
        if (create.query().isEmpty()) {
            catalog.createTable(spec(create, declaredColumns(create)), create.ifNotExists());
        } else if (!create.ifNotExists() || catalog.find(create.name()).isEmpty()) {
            createFrom(create, planner.plan(create.query().get().sql(), run), run);
        }
    }

    private void createFrom(Statement.CreateTable create, PlannedQuery query, Run run) {
        try {
            catalog.createFilledTable(
                    spec(create, queryColumns(create, query.columns())), table -> inserts.insert(table, query, run));
        } catch (ForebayException failure) {
            if (!create.ifNotExists() || failure.code() != ErrorCode.ALREADY_EXISTS) {
                throw failure;
            }
        }
    }

    private static List<TableSpec.ColumnSpec> declaredColumns(Statement.CreateTable create) {
        return create.columns().stream()
                .map(column -> new TableSpec.ColumnSpec(
                        column.name(),
                        column.type().orElseThrow(() -> invalid(create, "column '" + column.name() + "' needs a type")),
                        column.nullable()))
                .toList();
    }

    private static List<TableSpec.ColumnSpec> queryColumns(Statement.CreateTable create, List<ResultColumn> given) {
        List<Statement.ColumnDeclaration> declared = create.columns();
        if (declared.isEmpty()) {
            return given.stream()
                    .map(column -> new TableSpec.ColumnSpec(column.name(), column.type(), true))
                    .toList();
        }
        if (declared.size() != given.size()) {
            throw invalid(
                    create, "it lists %d columns, but its query gives %d".formatted(declared.size(), given.size()));
        }
        return IntStream.range(0, given.size())
                .mapToObj(i -> new TableSpec.ColumnSpec(
                        declared.get(i).name(),
                        declared.get(i).type().orElse(given.get(i).type()),
                        declared.get(i).nullable()))
                .toList();
    }

    private static TableSpec spec(Statement.CreateTable create, List<TableSpec.ColumnSpec> columns) {
        return new TableSpec(create.name(), columns, create.primaryKey(), create.partitionedBy(), create.options());
    }

    private static ForebayException invalid(Statement.CreateTable create, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_DEFINITION, "Cannot create table " + create.name() + ": " + reason);
    }
}
