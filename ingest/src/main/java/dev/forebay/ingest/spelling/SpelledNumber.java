package dev.forebay.ingest.spelling;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A number as people and spreadsheets write it: with separators between thousands, either decimal mark, a currency
 * sign, or a minus as accountants put it.
 *
 * @param currency its sign, or empty
 * @param mayBeACode whether codes are written so too: (12), 12-, 1E5, 123 456 789
 */
public record SpelledNumber(Readings readings, String currency, boolean hasPlus, boolean mayBeACode) {
    private static final int MAX_LENGTH = 100;
    private static final Pattern FORM = Pattern.compile(
            "(?<sign>[+-])?(?:(?<before>\\p{Sc}) ?(?<inner>-)?)?"
                    + "(?<body>[\\d.,](?:[\\d.,']| (?=\\d))*+)(?<exponent>[eE][+-]?\\d{1,4})?(?: ?(?<after>\\p{Sc}))?(?<late>-)?");
    private static final Pattern WITH_POINT = body("[, ']", "|[1-9]\\d?(?:,\\d\\d)+,\\d{3}", "\\.");
    private static final Pattern WITH_COMMA = body("[. ']", "", ",");
    private static final Pattern CODE = Pattern.compile("\\d{3}([ .]\\d{3}){2,}|\\d{3} \\d{3}|\\d++[eE]\\d++");

    public static Optional<SpelledNumber> of(String text) {
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        String plain = Typography.plain(text);
        boolean bracketed = plain.startsWith("(") && plain.endsWith(")");
        Matcher parts = FORM.matcher(bracketed ? plain.substring(1, plain.length() - 1) : plain);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String signs = (bracketed ? "-" : "") + part(parts, "sign") + part(parts, "inner") + part(parts, "late");
        String currency = part(parts, "before") + part(parts, "after");
        String body = parts.group("body");
        Readings readings = new Readings();
        for (Convention mark : new Convention[] {Convention.POINT, Convention.COMMA}) {
            Matcher number = (mark == Convention.POINT ? WITH_POINT : WITH_COMMA).matcher(body);
            if (number.matches()) {
                readings.put(mark, (signs.equals("-") ? "-" : "") + standard(number) + part(parts, "exponent"));
            }
        }
        if (signs.length() > 1 || currency.length() > 1 || readings.conventions() == 0) {
            return Optional.empty();
        }
        boolean oddMinus = bracketed || parts.group("late") != null;
        boolean code = oddMinus
                ? body.chars().allMatch(Character::isDigit)
                : CODE.matcher(plain).matches();
        return Optional.of(new SpelledNumber(readings, currency, signs.equals("+"), code));
    }

    private static Pattern body(String separator, String otherGrouping, String mark) {
        return Pattern.compile(
                "(?=.*\\d)(?<whole>\\d*|[1-9]\\d{0,2}(?<by>%s)\\d{3}(?:\\k<by>\\d{3})*%s)(?:%s(?<part>\\d++))?"
                        .formatted(separator, otherGrouping, mark));
    }

    private static String standard(Matcher number) {
        StringBuilder text = new StringBuilder();
        number.group("whole").chars().filter(Character::isDigit).forEach(text::appendCodePoint);
        if (text.isEmpty()) {
            text.append('0');
        }
        return number.group("part") == null ? text.toString() : text + "." + number.group("part");
    }

    private static String part(Matcher parts, String name) {
        return Objects.requireNonNullElse(parts.group(name), "");
    }
}
