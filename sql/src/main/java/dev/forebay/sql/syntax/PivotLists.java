package dev.forebay.sql.syntax;

import dev.forebay.model.table.Names;
import dev.forebay.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Writes out the value lists that a PIVOT leaves to its data. DuckDB would find them with a statement of its own, whose
 * tree it does not show, so that it could not be admitted.
 */
public final class PivotLists {
    private static final Set<String> AFTER_COLUMNS = Set.of("using", "group", "order", "limit", "offset");

    private final SqlText text;
    private final SqlParser.QueryContext query;
    private final List<SqlParser.PieceContext> pieces;
    private final List<String> words;

    private PivotLists(SqlText text, SqlParser.QueryContext query) {
        this.text = text;
        this.query = query;
        this.pieces = query.queryBody().piece();
        this.words = pieces.stream()
                .map(piece -> Names.fold(piece.getStart().getText()))
                .toList();
    }

    /**
     * The query with an IN list for each column of its outermost PIVOT; empty if it has no such column that lacks one.
     *
     * @param literalsOf runs a query of one text column, and gives its values as SQL
     */
    public static Optional<String> complete(String sql, Function<String, List<String>> literalsOf) {
        SqlText text = new SqlText(sql);
        SqlParser.QueryContext query = text.parser().query();
        boolean pivot = query.queryBody().PIVOT() != null || query.queryBody().PIVOT_WIDER() != null;
        return pivot ? new PivotLists(text, query).complete(literalsOf) : Optional.empty();
    }

    private Optional<String> complete(Function<String, List<String>> literalsOf) {
        int on = words.lastIndexOf("on");
        if (on < 1) {
            return Optional.empty();
        }
        String with = query.withClause() == null ? "" : text.of(query.withClause());
        String source = span(0, on);
        List<String> columns = new ArrayList<>();
        boolean completed = false;
        int end = on;
        do {
            int start = ++end;
            while (end < words.size() && !words.get(end).equals(",") && !AFTER_COLUMNS.contains(words.get(end))) {
                end++;
            }
            String column = span(start, end);
            if (start < end && !words.subList(start, end).contains("in")) {
                String values =
                        "%s SELECT v::VARCHAR FROM (SELECT DISTINCT %s AS v FROM %s) WHERE v IS NOT NULL ORDER BY v"
                                .formatted(with, column, source);
                column += " IN (" + String.join(", ", literalsOf.apply(values)) + ")";
                completed = true;
            }
            columns.add(column);
        } while (end < words.size() && words.get(end).equals(","));
        return completed
                ? Optional.of("%s PIVOT %s ON %s %s"
                        .formatted(with, source, String.join(", ", columns), span(end, words.size())))
                : Optional.empty();
    }

    private String span(int from, int to) {
        return from == to
                ? ""
                : text.between(pieces.get(from).getStart(), pieces.get(to - 1).getStop());
    }
}
