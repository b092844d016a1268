package dev.forebay.model.table;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Matches names against a pattern with wildcards, without regard to case, in time that no pattern can blow up. */
public final class NamePattern implements Predicate<String> {
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;

    private final int[] parts;

    private NamePattern(String pattern, char anyRun, char anyOne) {
        IntStream.Builder read = IntStream.builder();
        int[] points = Names.fold(pattern).codePoints().toArray();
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

    /** As {@link #like}, with other wildcards. */
    public static NamePattern of(String pattern, char anyRun, char anyOne) {
        return new NamePattern(pattern, anyRun, anyOne);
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
