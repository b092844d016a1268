package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Matches names against a pattern with wildcards, without regard to case, in time that no pattern can blow up. */
public final class NamePattern implements Predicate<String> {
    private static final int MAX_LENGTH = 4096;
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;

    private final int[] parts;

    private NamePattern(String pattern, char anyRun, char anyOne) {
        IntStream.Builder read = IntStream.builder();
        int[] points = Names.fold(checkLength(pattern)).codePoints().toArray();
        int next = 0;
        while (next < points.length) {
            int point = points[next++];
            if (point == '\\'
                    && next < points.length
                    && (points[next] == anyRun || points[next] == anyOne || points[next] == '\\')) {
                read.add(points[next++]);
            } else {
                read.add(point == anyRun ? ANY_RUN : point == anyOne ? ANY_ONE : point);
            }
        }
        parts = read.build().toArray();
    }

    /** As in SQL, with a backslash before a wildcard that stands for itself. */
    public static NamePattern like(String pattern) {
        return new NamePattern(pattern, '%', '_');
    }

    /** As in Hive: choices between bars, with {@code *} or {@code .*} for any text and a dot for any character. */
    public static Predicate<String> choices(String pattern) {
        List<NamePattern> choices = Arrays.stream(checkLength(pattern).split("\\|", -1))
                .map(choice -> new NamePattern(choice.strip().replace(".*", "*"), '*', '.'))
                .toList();
        return name -> choices.stream().anyMatch(choice -> choice.test(name));
    }

    private static String checkLength(String pattern) {
        if (pattern.length() > MAX_LENGTH) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED, "A pattern of names can have at most " + MAX_LENGTH + " characters");
        }
        return pattern;
    }

    @Override
    public boolean test(String name) {
        int[] points = Names.fold(name).codePoints().toArray();
        int part = 0;
        int point = 0;
        int lastRun = -1;
        int runEnd = 0;
        while (point < points.length) {
            if (part < parts.length && parts[part] == ANY_RUN) {
                lastRun = part++;
                runEnd = point;
            } else if (part < parts.length && (parts[part] == ANY_ONE || parts[part] == points[point])) {
                part++;
                point++;
            } else if (lastRun >= 0) {
                part = lastRun + 1;
                point = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(parts, part, parts.length).allMatch(rest -> rest == ANY_RUN);
    }
}
