package dev.forebay.sql;

import dev.forebay.sql.grammar.SqlLexer;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/** Finds where statements end, for shells and scripts. It does not load DuckDB. */
public final class Scripts {
    private Scripts() {}

    /** The statements of a script, without their semicolons or the comments around them. Empty ones are left out. */
    public static List<String> split(String script) {
        CharStream text = CharStreams.fromString(script);
        SqlLexer lexer = new SqlLexer(text);
        List<String> statements = new ArrayList<>();
        int start = -1;
        int stop = -1;
        Token token;
        do {
            token = lexer.nextToken();
            if (token.getType() == SqlLexer.SEMICOLON || token.getType() == Token.EOF) {
                if (start >= 0) {
                    statements.add(text.getText(Interval.of(start, stop)));
                }
                start = -1;
            } else if (token.getChannel() == Token.DEFAULT_CHANNEL) {
                start = start < 0 ? token.getStartIndex() : start;
                stop = token.getStopIndex();
            }
        } while (token.getType() != Token.EOF);
        return statements;
    }

    /** Whether no statement is left open: the text ends with a semicolon, or holds only space and comments. */
    public static boolean isComplete(String script) {
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(script));
        boolean complete = true;
        for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
            if (token.getChannel() == Token.DEFAULT_CHANNEL) {
                complete = token.getType() == SqlLexer.SEMICOLON;
            }
        }
        return complete;
    }
}
