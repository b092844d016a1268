package dev.forebay.sql.syntax;

import dev.forebay.sql.grammar.SqlLexer;
import dev.forebay.sql.grammar.SqlParser;
import java.util.List;
import org.antlr.v4.runtime.Token;

/** The {@code AS} of a generated column, with the constraints that follow its expression. */
record GenerationClause(String expression, boolean notNull, boolean primaryKey) {
    static GenerationClause of(SqlParser.GenerationContext clause, SqlText text) {
        List<Token> tokens = text.tokens()
                .subList(
                        clause.expression().getStart().getTokenIndex(),
                        clause.expression().getStop().getTokenIndex() + 1);
        if (clause.DEFAULT() != null || (clause.ALWAYS() != null && spells(tokens.get(0), "IDENTITY"))) {
            throw UnsupportedSyntax.refusal("GENERATED AS IDENTITY");
        }
        boolean notNull = false;
        boolean primaryKey = false;
        int end = tokens.size();
        while (end > 1) {
            if (endsIn(tokens, end, "PRIMARY", "KEY")) {
                primaryKey = true;
                end -= 2;
            } else if (endsIn(tokens, end, "NOT", "NULL") && !spells(tokens.get(end - 3), "IS")) {
                notNull = true;
                end -= 2;
            } else if (endsIn(tokens, end, ")", "VIRTUAL")) {
                throw UnsupportedSyntax.refusal("A generated column is stored, so VIRTUAL");
            } else if (endsIn(tokens, end, ")", "STORED")) {
                end--;
            } else {
                break;
            }
        }
        SqlParser.GroupContext first = clause.expression().group(0);
        boolean isBracketed = first != null
                && tokens.get(0).getType() == SqlLexer.OPEN
                && first.getStop().equals(tokens.get(end - 1))
                && end > 2;
        int skipped = isBracketed ? 1 : 0;
        return new GenerationClause(
                text.between(tokens.get(skipped), tokens.get(end - 1 - skipped)), notNull, primaryKey);
    }

    /** With something before them. */
    private static boolean endsIn(List<Token> tokens, int end, String first, String second) {
        return end > 2 && spells(tokens.get(end - 2), first) && spells(tokens.get(end - 1), second);
    }

    private static boolean spells(Token token, String word) {
        return token.getText().equalsIgnoreCase(word);
    }
}
