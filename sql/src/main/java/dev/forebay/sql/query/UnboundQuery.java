package dev.forebay.sql.query;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.syntax.Placeholders;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A query whose parameters have no values yet, over empty tables. It asks DuckDB what types they and its columns have. */
public final class UnboundQuery {
    /** Each probe binds the whole query. */
    private static final int MAX_PROBED = 100;

    private static final String NAME = "(?:[\\p{L}_][\\p{L}\\p{N}_]*+|\"[^\"]*+\")";
    private static final String OPERAND = "(" + NAME + "(?:\\." + NAME + ")?|(?<![.\\w])\\d++(?!\\.))";
    private static final Pattern OPERAND_BEFORE = Pattern.compile(OPERAND + "\\s*+[-+*/%]\\s*+\\$1\\b");
    private static final Pattern OPERAND_AFTER = Pattern.compile("\\$1\\s*+[-+*/%]\\s*+" + OPERAND);

    private final Session session;
    private final String sql;
    private final List<Integer> numbers;

    UnboundQuery(Session session, String sql) {
        this.session = session;
        this.sql = sql;
        numbers = Placeholders.numbersIn(sql);
    }

    /** By number, for each parameter that the query holds. One whose place suggests nothing is a VARCHAR. */
    public Map<Integer, ColumnType> parameterTypes() {
        Map<Integer, ColumnType> types = new HashMap<>();
        List<Optional<ColumnType>> together =
                numbers.isEmpty() ? List.of() : probe(render(place -> Placeholders.spell(place + 1)));
        for (int place = 0; place < together.size(); place++) {
            int number = numbers.get(place);
            together.get(place).ifPresent(type -> types.putIfAbsent(number, type));
        }
        // DuckDB gives up at the first parameter that it cannot place, so the rest are tried one at a time.
        for (int place = 0, probed = 0; place < numbers.size() && probed < MAX_PROBED; place++) {
            int number = numbers.get(place);
            if (!types.containsKey(number)) {
                probeAlone(place).ifPresent(type -> types.put(number, type));
                probed++;
            }
        }
        numbers.forEach(number -> types.putIfAbsent(number, ColumnType.Scalar.VARCHAR));
        return types;
    }

    public List<ResultColumn> columns(Map<Integer, ColumnType> types) {
        try {
            return session.describe(render(place ->
                    Literals.cast(Placeholders.spell(place + 1), requireNonNull(types.get(numbers.get(place))))));
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.QUERY_FAILED || numbers.isEmpty()) {
                throw failure;
            }
            // A type was only guessed, and the values may yet have others.
            return session.describe(render(place -> "NULL"));
        }
    }

    /** DuckDB places no parameter in arithmetic. There it takes the type of the column or the number beside it. */
    private Optional<ColumnType> probeAlone(int wanted) {
        String alone = render(place -> place == wanted ? "$1" : "NULL");
        Stream<String> beside = Stream.of(OPERAND_BEFORE, OPERAND_AFTER)
                .map(pattern -> pattern.matcher(alone))
                .filter(Matcher::find)
                .map(found -> render(place -> place == wanted ? "COALESCE($1, " + found.group(1) + ")" : "NULL"));
        return Stream.concat(Stream.of(alone), beside)
                .flatMap(query -> probe(query).stream().flatMap(Optional::stream))
                .findFirst();
    }

    private List<Optional<ColumnType>> probe(String query) {
        try {
            return session.parameterTypes(query);
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.QUERY_FAILED && failure.code() != ErrorCode.SYNTAX_ERROR) {
                throw failure;
            }
            return List.of();
        }
    }

    /** {@code replacement} is given each placeholder's place in the text, from 0. */
    private String render(IntFunction<String> replacement) {
        AtomicInteger place = new AtomicInteger();
        return Placeholders.replace(sql, number -> replacement.apply(place.getAndIncrement()));
    }
}
