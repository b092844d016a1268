package dev.forebay.sql.syntax;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ViewOptions;
import dev.forebay.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gathers the parts of one CREATE TABLE or CREATE MATERIALIZED VIEW. */
final class CreateTableParser {
    private final List<Statement.ColumnDeclaration> columns = new ArrayList<>();
    private final List<String> primaryKey = new ArrayList<>();
    private final List<String> partitionedBy = new ArrayList<>();
    private final Map<String, String> options = new LinkedHashMap<>();

    Statement.CreateTable parse(SqlParser.CreateTableContext create, SqlText text, Optional<Statement.Query> query) {
        for (SqlParser.TableElementContext element : create.tableElement()) {
            if (element.primaryKey() != null) {
                setOnce(
                        "PRIMARY KEY",
                        primaryKey,
                        Spelling.names(element.primaryKey().columnList()));
            } else {
                addColumn(element.columnDefinition(), text);
            }
        }
        create.tableClause().forEach(this::addClause);
        return new Statement.CreateTable(
                Spelling.table(create.tableName()),
                create.ifNotExists() != null,
                columns,
                primaryKey,
                partitionedBy,
                options,
                query);
    }

    Statement.CreateView parse(SqlParser.CreateViewContext create, Statement.Query query) {
        create.tableClause().forEach(this::addClause);
        if (!primaryKey.isEmpty()) {
            throw UnsupportedSyntax.refusal("A materialized view takes its key from its query, so PRIMARY KEY");
        }
        if (create.REPLACE() != null && create.ifNotExists() != null) {
            throw SqlText.syntaxError("Write OR REPLACE or IF NOT EXISTS, not both");
        }
        return new Statement.CreateView(
                Spelling.table(create.tableName()),
                create.REPLACE() != null,
                create.ifNotExists() != null,
                partitionedBy,
                options,
                query);
    }

    private void addClause(SqlParser.TableClauseContext clause) {
        if (clause.primaryKey() != null) {
            setOnce(
                    "PRIMARY KEY",
                    primaryKey,
                    Spelling.names(clause.primaryKey().columnList()));
        } else if (clause.PARTITIONED() != null) {
            setOnce("PARTITIONED BY", partitionedBy, Spelling.names(clause.columnList()));
        } else {
            clause.option().forEach(option -> Spelling.addOption(option, options));
        }
        ViewOptions.refuseAmong(options.keySet());
    }

    private void addColumn(SqlParser.ColumnDefinitionContext column, SqlText text) {
        String name = Spelling.name(column.identifier());
        boolean nullable = true;
        for (SqlParser.ColumnConstraintContext constraint : column.columnConstraint()) {
            if (constraint.PRIMARY() != null) {
                setOnce("PRIMARY KEY", primaryKey, List.of(name));
            }
            nullable &= constraint.NOT() == null;
        }
        Optional<ColumnType> type = Optional.ofNullable(column.type()).map(given -> SqlTypes.declared(name, given));
        Optional<GenerationClause> generation =
                Optional.ofNullable(column.generation()).map(clause -> GenerationClause.of(clause, text));
        if (generation.filter(GenerationClause::primaryKey).isPresent()) {
            setOnce("PRIMARY KEY", primaryKey, List.of(name));
        }
        nullable &= generation.filter(GenerationClause::notNull).isEmpty();
        columns.add(
                new Statement.ColumnDeclaration(name, type, nullable, generation.map(GenerationClause::expression)));
    }

    private static void setOnce(String clause, List<String> names, List<String> given) {
        if (!names.isEmpty()) {
            throw new ForebayException(
                    ErrorCode.INVALID_DEFINITION,
                    "A table has one %1$s; for several columns write %1$s (a, b)".formatted(clause));
        }
        names.addAll(given);
    }
}
