package dev.forebay.sql.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.sql.grammar.SqlLexer;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/** Replaces names in a query, at the places that DuckDB's parser gave for them. */
public final class NameEdits {
    private static final Set<Integer> BEFORE_BARE_NAME =
            Set.of(SqlLexer.TABLE, SqlLexer.SUMMARIZE, SqlLexer.DESCRIBE, SqlLexer.DESC, SqlLexer.SHOW);

    private final String sql;
    private final NavigableMap<Long, Edit> edits = new TreeMap<>();

    private record Edit(boolean dotted, String name, Optional<String> alias) {}

    public NameEdits(String sql) {
        this.sql = sql;
    }

    /** Puts {@code name} for the {@code a} or {@code a.b} at a UTF-8 offset, with the alias if one may stand there. */
    public void replace(long byteOffset, boolean dotted, String name, Optional<String> alias) {
        edits.put(byteOffset, new Edit(dotted, name, alias));
    }

    public String apply() {
        if (edits.isEmpty()) {
            return sql;
        }
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(sql));
        StringBuilder edited = new StringBuilder();
        long offset = 0;
        int previousType = Token.INVALID_TYPE;
        int applied = 0;
        for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
            Edit edit = edits.get(offset);
            offset += bytes(token);
            if (edit == null) {
                edited.append(token.getText());
            } else {
                offset += edit.dotted() ? skipDotAndName(lexer) : 0;
                edited.append(' ').append(Names.quote(edit.name()));
                if (!BEFORE_BARE_NAME.contains(previousType)) {
                    edit.alias().ifPresent(alias -> edited.append(" AS ").append(Names.quote(alias)));
                }
                edited.append(' ');
                applied++;
            }
            previousType = token.getChannel() == Token.DEFAULT_CHANNEL ? token.getType() : previousType;
        }
        if (applied != edits.size()) {
            throw unreadable();
        }
        return edited.toString();
    }

    private static int skipDotAndName(SqlLexer lexer) {
        int skipped = 0;
        for (int seen = 0; seen < 2; ) {
            Token token = lexer.nextToken();
            if (token.getChannel() == Token.DEFAULT_CHANNEL && seen++ == 0 && token.getType() != SqlLexer.DOT) {
                throw unreadable();
            }
            skipped += bytes(token);
        }
        return skipped;
    }

    private static int bytes(Token token) {
        return token.getText().getBytes(UTF_8).length;
    }

    private static ForebayException unreadable() {
        return SqlText.syntaxError(
                "Write a table of another database as database.table, each part in double quotes if need be");
    }
}
