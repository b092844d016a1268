package dev.forebay.gateway.resp;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** A pattern of Redis: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]}, and a backslash before any of them. */
final class Glob {
    private static final int MOST_CHARACTERS = 1024;

    /** One for each character that is matched. */
    private final List<Step> steps = new ArrayList<>();

    private final StringBuilder start = new StringBuilder();
    private boolean isLiteralSoFar = true;

    private record Step(IntPredicate takes, boolean isStar) {}

    Glob(String pattern) {
        if (pattern.length() > MOST_CHARACTERS) {
            throw Command.invalid("A pattern can have %d characters".formatted(MOST_CHARACTERS));
        }
        int[] points = pattern.codePoints().toArray();
        for (int at = 0; at < points.length; at++) {
            int close = points[at] == '[' ? endOfClass(points, at) : -1;
            if (points[at] == '*' || points[at] == '?') {
                addWildcard(new Step(any -> true, points[at] == '*'));
            } else if (close > 0) {
                addWildcard(new Step(classOf(Arrays.copyOfRange(points, at + 1, close)), false));
                at = close;
            } else {
                int literal = points[points[at] == '\\' && at + 1 < points.length ? ++at : at];
                steps.add(new Step(point -> point == literal, false));
                if (isLiteralSoFar) {
                    start.appendCodePoint(literal);
                }
            }
        }
    }

    /** With which every match begins. */
    String start() {
        return start.toString();
    }

    /** Only the last star is ever tried again, so no pattern takes longer than its length times the text's. */
    boolean matches(String text) {
        int[] points = text.codePoints().toArray();
        int step = 0;
        int star = -1;
        int starEnd = 0;
        for (int at = 0; at < points.length; ) {
            if (step < steps.size() && steps.get(step).isStar) {
                star = step++;
                starEnd = at;
            } else if (step < steps.size() && steps.get(step).takes.test(points[at])) {
                step++;
                at++;
            } else if (star >= 0) {
                step = star + 1;
                at = ++starEnd;
            } else {
                return false;
            }
        }
        return steps.subList(step, steps.size()).stream().allMatch(Step::isStar);
    }

    private void addWildcard(Step step) {
        steps.add(step);
        isLiteralSoFar = false;
    }

    private static int endOfClass(int[] points, int open) {
        for (int at = open + 1; at < points.length; at += points[at] == '\\' ? 2 : 1) {
            if (points[at] == ']') {
                return at;
            }
        }
        return -1;
    }

    private static IntPredicate classOf(int[] inside) {
        boolean isNegated = inside.length > 0 && inside[0] == '^';
        return point -> {
            boolean found = false;
            for (int at = isNegated ? 1 : 0; at < inside.length; at++) {
                int low = inside[inside[at] == '\\' ? ++at : at];
                int high = low;
                if (at + 2 < inside.length && inside[at + 1] == '-') {
                    at += inside[at + 2] == '\\' ? 3 : 2;
                    high = inside[at];
                }
                found |= point >= Math.min(low, high) && point <= Math.max(low, high);
            }
            return found != isNegated;
        };
    }
}
