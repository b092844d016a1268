package dev.forebay.sources.kafka.land;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Which of a run of records are bad, and why. Each step on the way to the table may find some. Records are known by their
 * places in the run.
 */
final class Verdicts {
    private final boolean stops;
    private final TreeMap<Integer, String> reasons = new TreeMap<>();

    /** @param stops whether nothing after a bad record may be stored */
    Verdicts(boolean stops) {
        this.stops = stops;
    }

    /** Whether the same step would fail again. */
    static boolean isLasting(ForebayException failure) {
        return failure.code().kind() == ErrorCode.Kind.USER && failure.code() != ErrorCode.CANCELLED;
    }

    SortedMap<Integer, String> reasons() {
        return reasons;
    }

    boolean admits(int record) {
        return reasons.isEmpty() || (stops ? record < reasons.firstKey() : !reasons.containsKey(record));
    }

    /** For a step that depends on nothing but the record, and fails with {@code INVALID_ROW} or the like if that is bad. */
    void attempt(int record, Runnable step) {
        try {
            if (admits(record)) {
                step.run();
            }
        } catch (ForebayException failure) {
            if (!Set.of(ErrorCode.INVALID_ROW, ErrorCode.INVALID_DEFINITION, ErrorCode.LIMIT_EXCEEDED)
                    .contains(failure.code())) {
                throw failure;
            }
            reasons.put(record, failure.getMessage());
        }
    }

    /**
     * For a step that takes many records or none, and does not tell which it refuses. They are halved until each bad one is
     * alone, and the others pass in their order.
     */
    <T> void halving(
            List<T> parts, ToIntFunction<T> recordOf, Consumer<List<T>> step, Predicate<ForebayException> isTheirs) {
        List<T> admitted =
                parts.stream().filter(part -> admits(recordOf.applyAsInt(part))).toList();
        try {
            if (!admitted.isEmpty()) {
                step.accept(admitted);
            }
        } catch (ForebayException failure) {
            if (!isTheirs.test(failure)) {
                throw failure;
            } else if (admitted.size() == 1) {
                // The row's number is that in a batch of one.
                reasons.put(
                        recordOf.applyAsInt(admitted.get(0)),
                        failure.getMessage().replaceFirst(", row \\d+([,:])", "$1"));
            } else {
                halving(admitted.subList(0, admitted.size() / 2), recordOf, step, isTheirs);
                halving(admitted.subList(admitted.size() / 2, admitted.size()), recordOf, step, isTheirs);
            }
        }
    }
}
