package dev.forebay.model.table;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression of one integer, date or timestamp, as arithmetic on the number that Arrow stores. So it is cheap to
 * compute, and tells what a range of inputs can give. NULL gives NULL.
 *
 * @param pattern empty, or how the result is spelled: a timestamp, with the fields of {@link #FIELDS} as in strftime
 */
public record Formula(List<Formula.Step> steps, String pattern) {
    /** The most significant first. */
    public static final String FIELDS = "YmdHMS";

    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int MONTH_OF_2000 = 2000 * 12;

    /** What a step does to a value. Those that know the calendar take microseconds since the epoch. */
    public enum Kind {
        PLUS,
        TIMES,
        /** Fails unless it is from the first to the second. */
        WITHIN,
        /** Down to the second, plus a multiple of the first. */
        FLOOR,
        /** Down to a multiple of so many months from January 2000. */
        FLOOR_MONTHS,
        FLOOR_DIVIDE,
        FLOOR_MODULO,
        DIVIDE,
        REMAINDER,
        /** Counted from January of the year 0. */
        MONTHS,
        DAY_OF_MONTH
    }

    /** One operation, with its constants. */
    public record Step(Kind kind, long first, long second) {
        /** Throws {@link ArithmeticException} for a value that is out of range. */
        public long apply(long value) {
            return switch (kind) {
                case PLUS -> Math.addExact(value, first);
                case TIMES -> Math.multiplyExact(value, first);
                case WITHIN -> {
                    if (value < first || value > second) {
                        throw new ArithmeticException("out of range");
                    }
                    yield value;
                }
                case FLOOR -> value - Math.floorMod(value - second, first);
                case FLOOR_MONTHS -> startOfMonth(months(value) - Math.floorMod(months(value) - MONTH_OF_2000, first));
                case FLOOR_DIVIDE -> Math.floorDiv(value, first);
                case FLOOR_MODULO -> Math.floorMod(value, first);
                case DIVIDE -> value / first;
                case REMAINDER -> value % first;
                case MONTHS -> months(value);
                case DAY_OF_MONTH -> dateOf(value).getDayOfMonth();
            };
        }

        /** Whether its result never falls as the value goes from one bound to the other. Null is no bound. */
        public boolean risesBetween(@Nullable Long least, @Nullable Long greatest) {
            boolean bounded = least != null && greatest != null;
            long from = least == null ? 0 : least;
            long to = greatest == null ? 0 : greatest;
            return switch (kind) {
                case FLOOR_MODULO -> bounded && Math.floorDiv(from, first) == Math.floorDiv(to, first);
                case REMAINDER -> bounded && from / first == to / first;
                case DAY_OF_MONTH -> bounded && months(from) == months(to);
                default -> true;
            };
        }
    }

    public Formula {
        steps = List.copyOf(steps);
    }

    /** Throws {@link ArithmeticException} for a value that is out of range. */
    public long apply(long input) {
        long value = input;
        for (int nth = 0; nth < steps.size(); nth++) {
            value = steps.get(nth).apply(value);
        }
        return value;
    }

    /** The text of a result, if there is a pattern. */
    public String spell(long micros) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(Math.floorDiv(micros, 1_000_000), 0, ZoneOffset.UTC);
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < pattern.length(); at++) {
            if (pattern.charAt(at) != '%') {
                text.append(pattern.charAt(at));
                continue;
            }
            switch (pattern.charAt(++at)) {
                case 'Y' -> addTwoDigits(time.getYear() % 100, addTwoDigits(time.getYear() / 100, text));
                case 'm' -> addTwoDigits(time.getMonthValue(), text);
                case 'd' -> addTwoDigits(time.getDayOfMonth(), text);
                case 'H' -> addTwoDigits(time.getHour(), text);
                case 'M' -> addTwoDigits(time.getMinute(), text);
                default -> addTwoDigits(time.getSecond(), text);
            }
        }
        return text.toString();
    }

    /** Whether the texts of results sort as the results do. */
    public boolean spellsInOrder() {
        return FIELDS.startsWith(pattern.replaceAll("[^%]*(?:%(.))?", "$1"));
    }

    private static StringBuilder addTwoDigits(int number, StringBuilder text) {
        return text.append((char) ('0' + number / 10)).append((char) ('0' + number % 10));
    }

    private static LocalDate dateOf(long micros) {
        return LocalDate.ofEpochDay(Math.floorDiv(micros, MICROS_PER_DAY));
    }

    private static long months(long micros) {
        LocalDate date = dateOf(micros);
        return date.getYear() * 12L + date.getMonthValue() - 1;
    }

    private static long startOfMonth(long months) {
        LocalDate first = LocalDate.of((int) Math.floorDiv(months, 12), Math.floorMod(months, 12) + 1, 1);
        return first.toEpochDay() * MICROS_PER_DAY;
    }
}
