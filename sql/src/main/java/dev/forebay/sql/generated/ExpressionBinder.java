package dev.forebay.sql.generated;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnExpression;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Formula;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import dev.forebay.sql.duckdb.DuckDatabase;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;

/** Admits the expressions of a new table's generated columns, and finds their types, inputs and formulas. */
public final class ExpressionBinder {
    private static final int MAX_COLUMNS = 64;
    private static final int MAX_CHARACTERS = 4096;

    private final DuckDatabase database;
    private final QueryPlanner planner;
    private final ExpressionTrees trees = new ExpressionTrees();

    public ExpressionBinder(DuckDatabase database, QueryPlanner planner) {
        this.database = database;
        this.planner = planner;
    }

    /**
     * All of the table's columns.
     *
     * @param declared each that is not generated has a type
     */
    public List<ColumnSpec> columnsOf(TableName table, List<Statement.ColumnDeclaration> declared, Run run) {
        if (declared.stream().filter(column -> column.expression().isPresent()).count() > MAX_COLUMNS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED, "A table can have at most %d generated columns".formatted(MAX_COLUMNS));
        }
        Set<String> names =
                declared.stream().map(column -> Names.fold(column.name())).collect(Collectors.toSet());
        Map<String, ColumnSpec> readable = new HashMap<>();
        declared.stream()
                .filter(column -> column.expression().isEmpty())
                .forEach(column -> readable.put(Names.fold(column.name()), plain(column)));
        List<ColumnSpec> columns = new ArrayList<>();
        for (Statement.ColumnDeclaration column : declared) {
            try {
                columns.add(column.expression().isEmpty() ? plain(column) : bind(column, readable, names, run));
            } catch (ForebayException refusal) {
                throw new ForebayException(
                        refusal.code() == ErrorCode.QUERY_FAILED ? ErrorCode.INVALID_DEFINITION : refusal.code(),
                        "Cannot create table %s, generated column '%s': %s"
                                .formatted(table, column.name(), refusal.getMessage()),
                        refusal);
            }
            readable.put(Names.fold(column.name()), columns.get(columns.size() - 1));
        }
        return columns;
    }

    private static ColumnSpec plain(Statement.ColumnDeclaration column) {
        return new ColumnSpec(column.name(), column.type().orElseThrow(), column.nullable());
    }

    private ColumnSpec bind(
            Statement.ColumnDeclaration column, Map<String, ColumnSpec> readable, Set<String> names, Run run) {
        String sql = column.expression().orElseThrow();
        if (sql.length() > MAX_CHARACTERS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "its expression can have at most %d characters".formatted(MAX_CHARACTERS));
        }
        JsonNode tree;
        try (Session session = database.connect(run)) {
            tree = ExpressionTrees.parse(sql, session);
            Optional<String> forbidden = trees.findForbidden(tree, names::contains, session);
            if (forbidden.isPresent()) {
                throw new ForebayException(ErrorCode.UNSUPPORTED, "it cannot use " + forbidden.get());
            }
        }
        List<ColumnSpec> inputs = new ArrayList<>();
        for (String name : ExpressionTrees.namesIn(tree).stream()
                .map(Names::fold)
                .filter(names::contains)
                .distinct()
                .toList()) {
            inputs.add(Optional.ofNullable(readable.get(name))
                    .orElseThrow(() -> new ForebayException(
                            ErrorCode.INVALID_DEFINITION,
                            "it reads '%s', but can read a generated column only if that comes before it"
                                    .formatted(name))));
        }
        ColumnType found = typeOf(sql, inputs, run);
        ColumnType type = column.type().orElse(found);
        Formula formula =
                inputs.size() == 1 ? FormulaReader.read(tree, inputs.get(0).type(), type) : null;
        return new ColumnSpec(
                column.name(),
                type,
                column.nullable(),
                new ColumnExpression(sql, inputs.stream().map(ColumnSpec::name).toList(), formula));
    }

    /** The row has a name that nobody can guess, so the expression reaches its columns only by theirs. */
    private ColumnType typeOf(String sql, List<ColumnSpec> inputs, Run run) {
        StringJoiner row = new StringJoiner(
                        ", ",
                        " FROM (SELECT ",
                        ") AS " + Names.quote(UUID.randomUUID().toString()))
                .setEmptyValue("");
        inputs.forEach(input -> row.add(Literals.cast("NULL", input.type()) + " AS " + Names.quote(input.name())));
        return planner.plan("SELECT (" + sql + ")" + row, run).columns().get(0).type();
    }
}
