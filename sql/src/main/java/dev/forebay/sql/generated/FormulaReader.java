package dev.forebay.sql.generated;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Formula;
import dev.forebay.model.table.Formula.Kind;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Times;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Formula} in DuckDB's parse tree of an expression of one column. It must give what DuckDB would. */
final class FormulaReader {
    private static final long SECOND = 1_000_000;
    private static final long DAY = Times.MICROS_PER_DAY;
    /** Weeks and buckets are counted from this Monday. */
    private static final long ORIGIN = LocalDate.of(2000, 1, 3).toEpochDay() * DAY;

    private static final Map<String, Long> MICROS =
            Map.of("second", SECOND, "minute", 60 * SECOND, "hour", 3600 * SECOND, "day", DAY, "week", 7 * DAY);
    private static final Map<String, Long> MONTHS = Map.of("month", 1L, "quarter", 3L, "year", 12L);
    private static final Map<String, Integer> BITS = Map.of("TINYINT", 8, "SMALLINT", 16, "INTEGER", 32, "BIGINT", 64);
    private static final Pattern INTERVAL = Pattern.compile("([1-9]\\d{0,4}) ([a-z]+?)s?");
    private static final Pattern SPELLING = Pattern.compile("(?=.{1,100}$)(?:[ -$&-~]|%[" + Formula.FIELDS + "])+");

    private final ColumnType input;
    private final List<Formula.Step> steps = new ArrayList<>();
    private String pattern = "";

    /** What the steps so far give. A date is in microseconds, as a timestamp is. */
    private enum Sort {
        DATE,
        TIMESTAMP,
        INTEGER,
        TEXT,
        UNKNOWN;

        boolean isTime() {
            return this == DATE || this == TIMESTAMP;
        }
    }

    /** One of the two is 0, or both if it is no interval that a formula knows. */
    private record Interval(long micros, long months) {
        static Interval of(long count, String unit) {
            return new Interval(count * MICROS.getOrDefault(unit, 0L), count * MONTHS.getOrDefault(unit, 0L));
        }
    }

    private FormulaReader(ColumnType input) {
        this.input = input;
    }

    static @Nullable Formula read(JsonNode tree, ColumnType input, ColumnType result) {
        FormulaReader reader = new FormulaReader(input);
        Sort sort = reader.cast(reader.read(tree), result.toString());
        if (sort == Sort.DATE) {
            reader.add(Kind.FLOOR_DIVIDE, DAY);
        }
        return sort == Sort.UNKNOWN ? null : new Formula(reader.steps, reader.pattern);
    }

    private Sort read(JsonNode node) {
        return switch (node.path("class").asText()) {
            case "COLUMN_REF" -> node.path("column_names").size() == 1 ? column() : Sort.UNKNOWN;
            case "CAST" ->
                node.path("try_cast").asBoolean() || node.path("cast_type").hasNonNull("type_info")
                        ? Sort.UNKNOWN
                        : cast(
                                read(node.path("child")),
                                node.path("cast_type").path("id").asText());
            case "FUNCTION" ->
                node.path("schema").asText().matches("|main")
                        ? call(Names.fold(node.path("function_name").asText()), node.path("children"))
                        : Sort.UNKNOWN;
            default -> Sort.UNKNOWN;
        };
    }

    private Sort column() {
        if (input == ColumnType.Scalar.DATE) {
            add(Kind.TIMES, DAY);
            return Sort.DATE;
        }
        if (input == ColumnType.Scalar.TIMESTAMP || input == ColumnType.Scalar.TIMESTAMPTZ) {
            return Sort.TIMESTAMP;
        }
        return BITS.containsKey(input.toString()) ? Sort.INTEGER : Sort.UNKNOWN;
    }

    private Sort cast(Sort from, String type) {
        Integer bits = BITS.get(type);
        if (bits != null && from == Sort.INTEGER) {
            long most = Long.MAX_VALUE >>> (Long.SIZE - bits);
            steps.add(new Formula.Step(Kind.WITHIN, ~most, most));
            return from;
        }
        if (type.equals("DATE") && from == Sort.TIMESTAMP) {
            add(Kind.FLOOR, DAY);
        }
        return switch (type) {
            case "DATE" -> from.isTime() ? Sort.DATE : Sort.UNKNOWN;
            case "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE" ->
                from.isTime() ? Sort.TIMESTAMP : Sort.UNKNOWN;
            case "VARCHAR" -> from == Sort.DATE ? spell(from, "%Y-%m-%d") : from == Sort.TEXT ? from : Sort.UNKNOWN;
            default -> Sort.UNKNOWN;
        };
    }

    private Sort call(String function, JsonNode arguments) {
        JsonNode first = arguments.path(0);
        JsonNode second = arguments.path(1);
        return switch (function + "/" + arguments.size()) {
            case "date_trunc/2", "datetrunc/2" -> floor(read(second), Interval.of(1, Names.fold(textOf(first))));
            case "time_bucket/2" -> {
                Sort time = read(second);
                Sort bucket = floor(time, intervalOf(first));
                yield time == Sort.DATE ? cast(bucket, "DATE") : bucket;
            }
            case "date_part/2", "datepart/2" -> part(read(second), Names.fold(textOf(first)));
            case "year/1", "quarter/1", "month/1", "day/1", "hour/1", "minute/1" -> part(read(first), function);
            case "strftime/2" -> spell(read(first), textOf(second));
            case "to_timestamp/1" -> sinceEpoch(read(first), SECOND);
            case "epoch_ms/1" -> sinceEpoch(read(first), 1000);
            case "make_timestamp/1" -> sinceEpoch(read(first), 1);
            case "+/2" -> shift(read(first), intervalOf(second).micros());
            case "-/2" -> shift(read(first), -intervalOf(second).micros());
            case "///2" -> divide(read(first), Kind.DIVIDE, second);
            case "%/2" -> divide(read(first), Kind.REMAINDER, second);
            default -> Sort.UNKNOWN;
        };
    }

    private Sort floor(Sort time, Interval width) {
        if (!time.isTime() || (width.micros() == 0 && width.months() == 0)) {
            return Sort.UNKNOWN;
        }
        steps.add(
                width.months() > 0
                        ? new Formula.Step(Kind.FLOOR_MONTHS, width.months(), 0)
                        : new Formula.Step(Kind.FLOOR, width.micros(), ORIGIN));
        return timestamp();
    }

    private Sort part(Sort time, String part) {
        if (MONTHS.containsKey(part)) {
            add(Kind.MONTHS, 0);
            add(Kind.FLOOR_DIVIDE, MONTHS.get(part));
            if (!part.equals("year")) {
                add(Kind.FLOOR_MODULO, 12 / MONTHS.get(part));
                add(Kind.PLUS, 1);
            }
        } else if (part.equals("day")) {
            add(Kind.DAY_OF_MONTH, 0);
        } else if (part.equals("hour") || part.equals("minute")) {
            add(Kind.FLOOR_DIVIDE, Interval.of(1, part).micros());
            add(Kind.FLOOR_MODULO, part.equals("hour") ? 24 : 60);
        } else {
            return Sort.UNKNOWN;
        }
        return time.isTime() ? Sort.INTEGER : Sort.UNKNOWN;
    }

    private Sort spell(Sort time, String spelling) {
        if (!time.isTime() || !SPELLING.matcher(spelling).matches()) {
            return Sort.UNKNOWN;
        }
        // So that times with one text are mostly one number.
        String unit = spelling.contains("%S")
                ? "second"
                : spelling.contains("%M") ? "minute" : spelling.contains("%H") ? "hour" : "day";
        add(Kind.FLOOR, Interval.of(1, unit).micros());
        pattern = spelling;
        return Sort.TEXT;
    }

    private Sort sinceEpoch(Sort number, long micros) {
        add(Kind.TIMES, micros);
        return number == Sort.INTEGER ? timestamp() : Sort.UNKNOWN;
    }

    private Sort shift(Sort time, long micros) {
        add(Kind.PLUS, micros);
        return time.isTime() && micros != 0 ? timestamp() : Sort.UNKNOWN;
    }

    private Sort divide(Sort number, Kind kind, JsonNode divisor) {
        JsonNode constant = divisor.path("value");
        add(kind, constant.path("value").asLong());
        boolean isWhole = BITS.containsKey(constant.path("type").path("id").asText());
        return number == Sort.INTEGER && isWhole && constant.path("value").asLong() > 0 ? number : Sort.UNKNOWN;
    }

    private Sort timestamp() {
        steps.add(new Formula.Step(Kind.WITHIN, Times.MIN_MICROS, Times.MAX_MICROS));
        return Sort.TIMESTAMP;
    }

    private void add(Kind kind, long constant) {
        steps.add(new Formula.Step(kind, constant, 0));
    }

    /** DuckDB parses {@code INTERVAL 5 HOUR} as {@code to_hours} of 5, within casts and a {@code trunc}. */
    private static Interval intervalOf(JsonNode node) {
        String function = node.path("function_name").asText();
        String text = textOf(node.path("cast_type").path("id").asText().equals("INTERVAL") ? node.path("child") : node);
        if (function.startsWith("to_")) {
            JsonNode count = node.path("children").path(0);
            while (count.has("cast_type")
                    || count.path("function_name").asText().equals("trunc")) {
                count = count.has("cast_type")
                        ? count.path("child")
                        : count.path("children").path(0);
            }
            boolean isPlain =
                    count.path("value").path("type").path("id").asText().matches("INTEGER|VARCHAR");
            text = isPlain ? count.path("value").path("value").asText() + " " + function.substring("to_".length()) : "";
        }
        Matcher parts = INTERVAL.matcher(Names.fold(text));
        return parts.matches() ? Interval.of(Long.parseLong(parts.group(1)), parts.group(2)) : new Interval(0, 0);
    }

    /** Empty unless it is a string. */
    private static String textOf(JsonNode node) {
        JsonNode value = node.path("value").path("value");
        return value.isTextual() ? value.asText() : "";
    }
}
