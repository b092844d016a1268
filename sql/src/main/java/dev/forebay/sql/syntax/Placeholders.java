package dev.forebay.sql.syntax;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.grammar.SqlLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/**
 * The parameters of a statement.
 *
 * @param sql the statement with each of them written as {@code $n}, so that its parts can be moved and repeated
 */
public record Placeholders(String sql, int count) {
    private static final int MAX_COUNT = 10_000;
    private static final Pattern MAY_HAVE_ONE = Pattern.compile("\\?|\\$\\d");
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    /** The number that {@link #replace} gives for a {@code ?}. */
    private static final int UNNUMBERED = -1;

    public static Placeholders in(String statement) {
        List<Integer> given = numbersIn(statement);
        if (given.contains(UNNUMBERED) && given.stream().anyMatch(number -> number != UNNUMBERED)) {
            throw SqlText.syntaxError("Write a statement's parameters all as ?, or all as $1, $2 and so on");
        }
        if (!given.contains(UNNUMBERED)) {
            return new Placeholders(
                    given.isEmpty() ? statement : replace(statement, Placeholders::spell),
                    given.stream().reduce(0, Math::max));
        }
        AtomicInteger last = new AtomicInteger();
        return new Placeholders(replace(statement, unnumbered -> spell(last.incrementAndGet())), given.size());
    }

    /** The number of each placeholder, in the order of the text. */
    public static List<Integer> numbersIn(String sql) {
        List<Integer> numbers = new ArrayList<>();
        replace(sql, number -> {
            numbers.add(number);
            if (numbers.size() > MAX_COUNT) {
                throw tooMany();
            }
            return "";
        });
        return numbers;
    }

    public static String spell(int number) {
        return "$" + number;
    }

    /** Puts other SQL in the place of each placeholder, given its number. Strings, names and comments stay as they are. */
    public static String replace(String sql, IntFunction<String> replacement) {
        if (sql.length() > SqlText.MAX_CHARACTERS || !MAY_HAVE_ONE.matcher(sql).find()) {
            return sql;
        }
        StringBuilder replaced = new StringBuilder();
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(sql));
        Token next = lexer.nextToken();
        while (next.getType() != Token.EOF) {
            String text = next.getText();
            next = lexer.nextToken();
            if ((text.equals("?") || text.equals("$"))
                    && DIGITS.matcher(next.getText()).matches()) {
                replaced.append(' ')
                        .append(replacement.apply(number(next.getText())))
                        .append(' ');
                next = lexer.nextToken();
            } else if (text.equals("?")) {
                replaced.append(' ').append(replacement.apply(UNNUMBERED)).append(' ');
            } else {
                replaced.append(text);
            }
        }
        return replaced.toString();
    }

    /** Refuses values that are not one for each parameter. */
    public void checkCount(int values) {
        if (values != count) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The statement needs a value for each of its parameters: it has %d, and was given %d"
                            .formatted(count, values));
        }
    }

    private static int number(String digits) {
        if (digits.length() > 9 || Integer.parseInt(digits) > MAX_COUNT) {
            throw tooMany();
        }
        if (Integer.parseInt(digits) == 0) {
            throw SqlText.syntaxError("Parameters are numbered from 1");
        }
        return Integer.parseInt(digits);
    }

    private static ForebayException tooMany() {
        return new ForebayException(
                ErrorCode.LIMIT_EXCEEDED, "A statement can have at most " + MAX_COUNT + " parameters");
    }
}
