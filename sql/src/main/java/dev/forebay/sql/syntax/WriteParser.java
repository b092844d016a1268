package dev.forebay.sql.syntax;

import dev.forebay.model.table.Names;
import dev.forebay.sql.grammar.SqlLexer;
import dev.forebay.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Gathers the parts of one INSERT, UPDATE or DELETE. */
final class WriteParser {
    private static final Set<String> CONSTANTS = Set.of("null", "true", "false");
    private static final Set<String> STRING_PREFIXES = Set.of("date", "time", "timestamp", "timestamptz");

    private final SqlText text;
    private final SqlParser.DataContext data;
    private final String with;

    WriteParser(SqlText text, SqlParser.DataContext data) {
        this.text = text;
        this.data = data;
        this.with = data.withClause() == null ? "" : text.of(data.withClause());
    }

    Statement parse() {
        if (data.insert() != null) {
            return insert(data.insert());
        }
        SqlParser.DeleteContext delete = data.delete();
        if (delete != null) {
            return new Statement.Delete(target(delete.target(), delete.relations(), delete.expression()));
        }
        SqlParser.UpdateContext update = data.update();
        return new Statement.Update(
                target(update.target(), update.relations(), update.expression()),
                update.assignment().stream().flatMap(this::assignments).toList());
    }

    private Stream<Statement.Assignment> assignments(SqlParser.AssignmentContext set) {
        if (set.row() == null) {
            return Stream.of(new Statement.Assignment(Spelling.name(set.identifier()), value(set.expression())));
        }
        List<String> columns = Spelling.names(set.columnList());
        List<SqlParser.ExpressionContext> values = set.row().expression();
        if (columns.size() != values.size() || values.get(0).getStart().getType() == SqlLexer.SELECT) {
            throw SqlText.syntaxError(
                    "SET %s needs a list of %d values".formatted(text.of(set.columnList()), columns.size()));
        }
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Statement.Assignment(columns.get(i), value(values.get(i))));
    }

    private Statement insert(SqlParser.InsertContext insert) {
        if (isByName(insert) && insert.columnList() != null) {
            throw SqlText.syntaxError("INSERT takes BY NAME or a list of columns, not both");
        }
        refuseTrailingClauses(insert.query().queryBody());
        return new Statement.Insert(
                Spelling.table(insert.tableName()),
                Spelling.names(insert.columnList()),
                isByName(insert),
                source(insert),
                insert.OVERWRITE() != null);
    }

    private static boolean isByName(SqlParser.InsertContext insert) {
        return insert.matching() != null && insert.matching().NAME() != null;
    }

    private Statement.Source source(SqlParser.InsertContext insert) {
        SqlParser.QueryContext query = insert.query();
        List<SqlParser.RowContext> rows = query.queryBody().row();
        if (!with.isEmpty()) {
            return new Statement.Query(with + " FROM (" + text.of(query) + ")");
        }
        if (rows.isEmpty() || query.queryBody().more != null || query.withClause() != null || isByName(insert)) {
            return new Statement.Query(text.of(query));
        }
        return new Statement.Rows(
                rows.stream()
                        .map(row -> row.expression().stream().map(this::value).toList())
                        .toList(),
                rows.stream().flatMap(row -> row.expression().stream()).allMatch(WriteParser::isLiteral));
    }

    /** The grammar leaves these among the query's tokens, since only DuckDB knows where a query ends. */
    private void refuseTrailingClauses(SqlParser.QueryBodyContext body) {
        List<Token> outer = new ArrayList<>();
        if (body.more != null) {
            outer.add(body.more);
        }
        body.piece().forEach(piece -> outer.add(piece.getStart()));
        for (int i = 0; i < outer.size(); i++) {
            if (outer.get(i).getType() == SqlLexer.RETURNING) {
                throw UnsupportedSyntax.refusal("RETURNING");
            }
            if (i + 2 < outer.size()
                    && isOneOf(outer.get(i), "on")
                    && isOneOf(outer.get(i + 1), "conflict")
                    && isOneOf(outer.get(i + 2), "(", "do", "on")) {
                throw UnsupportedSyntax.refusal("ON CONFLICT");
            }
        }
    }

    private Statement.Target target(
            SqlParser.TargetContext target,
            SqlParser.@Nullable RelationsContext joined,
            SqlParser.@Nullable ExpressionContext where) {
        return new Statement.Target(
                with,
                Spelling.table(target.tableName()),
                Optional.ofNullable(target.identifier()).map(Spelling::name),
                Optional.ofNullable(joined).map(text::of),
                Optional.ofNullable(where).map(text::of));
    }

    private String value(SqlParser.ExpressionContext expression) {
        if (expression.getChildCount() == 1 && expression.getStart().getType() == SqlLexer.DEFAULT) {
            throw UnsupportedSyntax.refusal("DEFAULT");
        }
        return text.of(expression);
    }

    private static boolean isLiteral(SqlParser.ExpressionContext cell) {
        Token first = cell.getStart();
        String prefix = Names.fold(first.getText());
        int last = cell.getStop().getType();
        return switch (cell.getChildCount()) {
            case 1 -> last == SqlLexer.NUMBER || last == SqlLexer.STRING || CONSTANTS.contains(prefix);
            case 2 ->
                last == SqlLexer.NUMBER
                        ? prefix.equals("-")
                        : last == SqlLexer.STRING && STRING_PREFIXES.contains(prefix);
            default -> false;
        };
    }

    private static boolean isOneOf(Token token, String... words) {
        return List.of(words).contains(Names.fold(token.getText()));
    }
}
