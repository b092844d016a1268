package dev.forebay.sql.syntax;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.grammar.SqlLexer;
import dev.forebay.sql.grammar.SqlParser;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads names and strings out of their quotes. */
final class Spelling {
    private static final Pattern ESCAPE =
            Pattern.compile("''|\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|(.))", Pattern.DOTALL);

    private Spelling() {}

    static String name(ParserRuleContext identifier) {
        String text = identifier.getText();
        return text.startsWith("\"") ? text.substring(1, text.length() - 1).replace("\"\"", "\"") : text;
    }

    static List<String> names(SqlParser.@Nullable ColumnListContext list) {
        return list == null
                ? List.of()
                : list.identifier().stream().map(Spelling::name).toList();
    }

    static TableName table(SqlParser.TableNameContext table) {
        return new TableName(database(table.databaseName()), name(table.identifier()));
    }

    static String database(SqlParser.@Nullable DatabaseNameContext database) {
        return database == null ? TableName.DEFAULT_DATABASE : name(database);
    }

    static String optionKey(SqlParser.OptionKeyContext key) {
        return string(key.getStart())
                .orElseGet(() -> key.identifier().stream().map(Spelling::name).collect(Collectors.joining(".")));
    }

    static void addOption(SqlParser.OptionContext option, Map<String, String> options) {
        String key = optionKey(option.optionKey());
        String value = option.identifier() != null
                ? name(option.identifier())
                : string(option.getStop()).orElse(option.getStop().getText());
        if (options.put(key, value) != null) {
            throw new ForebayException(ErrorCode.INVALID_DEFINITION, "Option '" + key + "' is given twice");
        }
    }

    /** Empty if the token is no string. */
    static Optional<String> string(Token token) {
        String text = token.getText();
        return switch (token.getType()) {
            case SqlLexer.STRING ->
                Optional.of(text.substring(1, text.length() - 1).replace("''", "'"));
            case SqlLexer.ESCAPE_STRING ->
                Optional.of(ESCAPE.matcher(text.substring(2, text.length() - 1))
                        .replaceAll(escape -> Matcher.quoteReplacement(unescape(escape))));
            case SqlLexer.DOLLAR_STRING -> {
                int tag = text.indexOf('$', 1) + 1;
                yield Optional.of(text.substring(tag, text.length() - tag));
            }
            default -> Optional.empty();
        };
    }

    private static String unescape(MatchResult escape) {
        if (escape.group(1) != null) {
            return Character.toString(Integer.parseInt(escape.group(1), 8));
        }
        if (escape.group(2) != null) {
            return Character.toString(Integer.parseInt(escape.group(2), 16));
        }
        String letter = escape.group(3) == null ? "'" : escape.group(3);
        int control = "bfnrt".indexOf(letter);
        return control < 0 ? letter : "\b\f\n\r\t".substring(control, control + 1);
    }
}
