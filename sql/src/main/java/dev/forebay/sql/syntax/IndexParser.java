package dev.forebay.sql.syntax;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.SecondaryIndex;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.grammar.SqlParser;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads CREATE INDEX, DROP INDEX and SHOW INDEXES. */
final class IndexParser {
    private IndexParser() {}

    static Statement parse(SqlParser.CreateIndexContext create) {
        if (create.condition != null) {
            throw UnsupportedSyntax.refusal("An index with WHERE");
        }
        if (create.expression().size() > 1) {
            throw UnsupportedSyntax.refusal("An index on several columns");
        }
        SqlParser.ExpressionContext column = create.expression(0);
        if (column.getStart().getTokenIndex() != column.getStop().getTokenIndex()) {
            throw UnsupportedSyntax.refusal("An index on an expression, or with an order,");
        }
        if (create.USING().size() > 1) {
            throw SqlText.syntaxError("CREATE INDEX takes one USING");
        }
        SecondaryIndex.Kind kind =
                create.method == null ? SecondaryIndex.Kind.SORTED : kindOf(Spelling.name(create.method));
        return new Statement.CreateIndex(
                Spelling.table(create.tableName()),
                new SecondaryIndex(Spelling.name(create.name), kind, Spelling.name(column)),
                create.ifNotExists() != null);
    }

    static Statement parse(SqlParser.DropIndexContext drop) {
        TableName name = Spelling.table(drop.name);
        if (drop.table != null && drop.name.databaseName() != null) {
            throw SqlText.syntaxError("With ON, the database goes before the table's name, not the index's");
        }
        return new Statement.DropIndex(
                name.database(),
                name.table(),
                Optional.ofNullable(drop.table).map(Spelling::table),
                drop.ifExists() != null);
    }

    static Statement parse(SqlParser.ShowIndexesContext show) {
        TableName table = Spelling.table(show.tableName());
        return new Statement.Query(
                "SELECT * FROM " + new TableName(table.database(), table.table() + "$indexes").toSql());
    }

    private static SecondaryIndex.Kind kindOf(String method) {
        return Stream.of(SecondaryIndex.Kind.values())
                .filter(kind -> kind.name().equalsIgnoreCase(method))
                .findFirst()
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.UNSUPPORTED, "An index USING " + method + " is not supported; use SORTED or BLOOM"));
    }
}
