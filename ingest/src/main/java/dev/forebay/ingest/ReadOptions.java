package dev.forebay.ingest;

import dev.forebay.ingest.spelling.Convention;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the user says about a text file, where the file cannot say it. Each has one name, as a flag and in a URL. */
public final class ReadOptions {
    public static final String ENCODING = "encoding";
    public static final String SEPARATOR = "separator";
    public static final String QUOTE = "quote";
    public static final String ESCAPE = "escape";
    public static final String HEADER_LINE = "header-line";
    public static final String FOOTER = "footer";
    public static final String DECIMAL = "decimal";
    public static final String DATE_ORDER = "date-order";
    public static final String YEARS_FROM = "years-from";

    /** Only for a new table, so it is not among {@link #NAMES}. */
    public static final String TEXT = "text";

    public static final List<String> NAMES =
            List.of(ENCODING, SEPARATOR, QUOTE, ESCAPE, HEADER_LINE, FOOTER, DECIMAL, DATE_ORDER, YEARS_FROM);

    private static final Map<String, Character> SEPARATORS =
            Map.of("comma", ',', "semicolon", ';', "tab", '\t', "\\t", '\t', "pipe", '|', "space", ' ');

    final Optional<Charset> encoding;
    final Optional<Character> separator;
    final Optional<Character> quote;
    final Optional<Boolean> escapes;
    final Optional<Integer> headerLine;
    final Optional<Integer> footerLines;
    final Optional<Convention> decimal;
    final Optional<Convention> dateOrder;
    final Optional<Integer> yearsFrom;
    final List<String> textColumns;
    private final Map<String, String> given;
    final boolean inUrl;

    private ReadOptions(Map<String, String> given, boolean inUrl) {
        this.given = Map.copyOf(given);
        this.inUrl = inUrl;
        encoding = parse(ENCODING, "the name of one, such as utf-8 or windows-1252", ReadOptions::charset);
        separator = parse(SEPARATOR, "comma, semicolon, tab, pipe, space or one ASCII sign", ReadOptions::separator);
        quote = choice(QUOTE, Map.of("double", '"', "single", '\'', "none", Quoting.NO_QUOTE));
        escapes = choice(ESCAPE, Map.of("backslash", true, "none", false));
        headerLine = number(HEADER_LINE, 1, 1000);
        footerLines = number(FOOTER, 0, 100);
        decimal = choice(DECIMAL, Map.of("point", Convention.POINT, "comma", Convention.COMMA));
        dateOrder = choice(DATE_ORDER, Map.of("dmy", Convention.DMY, "mdy", Convention.MDY, "ymd", Convention.YMD));
        yearsFrom = number(YEARS_FROM, 1000, 9900);
        textColumns = Arrays.stream(given.getOrDefault(TEXT, "").split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** From values by name. Refuses one that makes no sense, with {@code INVALID_ARGUMENT}. */
    public static ReadOptions ofFlags(Map<String, String> given) {
        return new ReadOptions(given, false);
    }

    /** As {@link #ofFlags}, but messages then speak of a URL's parameters. */
    public static ReadOptions ofParameters(Map<String, String> given) {
        return new ReadOptions(given, true);
    }

    ReadOptions with(String name, String value) {
        Map<String, String> changed = new HashMap<>(given);
        changed.put(name, value);
        return new ReadOptions(changed, inUrl);
    }

    /** What to type to give an option one of these values. */
    String advice(String name, String... values) {
        return Arrays.stream(values)
                .map(value -> inUrl ? name + "=" + value : "--" + name + " " + value)
                .collect(Collectors.joining(" or ", inUrl ? "the parameter " : "", ""));
    }

    private <T> Optional<T> choice(String name, Map<String, T> choices) {
        return parse(
                name,
                String.join(" or ", new TreeSet<>(choices.keySet())),
                text -> Optional.ofNullable(choices.get(Names.fold(text))));
    }

    private Optional<Integer> number(String name, int least, int most) {
        return parse(
                name,
                "a number from %d to %d".formatted(least, most),
                text -> Optional.of(text)
                        .filter(digits -> digits.matches("\\d{1,4}"))
                        .map(Integer::valueOf)
                        .filter(number -> number >= least && number <= most));
    }

    private <T> Optional<T> parse(String name, String expected, Function<String, Optional<T>> parser) {
        return Optional.ofNullable(given.get(name))
                .map(text -> parser.apply(text)
                        .orElseThrow(() -> new ForebayException(
                                ErrorCode.INVALID_ARGUMENT,
                                "%s is %s, not %s"
                                        .formatted(
                                                inUrl ? "Parameter '" + name + "'" : "--" + name,
                                                expected,
                                                Values.describe(text)))));
    }

    private static Optional<Charset> charset(String name) {
        try {
            return Optional.of(Charset.forName(name));
        } catch (IllegalArgumentException unknown) {
            return Optional.empty();
        }
    }

    private static Optional<Character> separator(String text) {
        return text.matches("[\\p{ASCII}&&[^\\p{Alnum}\"'\\\\\\r\\n]]")
                ? Optional.of(text.charAt(0))
                : Optional.ofNullable(SEPARATORS.get(Names.fold(text)));
    }
}
