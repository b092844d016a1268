package dev.forebay.master.sources;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * How far a source has come, or one step of that.
 *
 * @param saved its place in the other system, in its connector's own terms. In a step, the empty text removes a key.
 * @param tables by their names in the other system
 * @param completeMicros 0 until it is known
 * @param answered the latest request that came before all of this was read
 */
public record Progress(
        Map<String, String> saved, Map<String, SourceTable> tables, long completeMicros, long rows, long answered) {
    public static final Progress NONE = new Progress(Map.of(), Map.of(), 0, 0, 0);

    public Progress plus(Progress step) {
        return new Progress(
                merged(saved, step.saved, String::isEmpty),
                merged(tables, step.tables, table -> table.phase() == SourceTable.Phase.GONE),
                Math.max(completeMicros, step.completeMicros),
                rows + step.rows,
                Math.max(answered, step.answered));
    }

    private static <T> Map<String, T> merged(Map<String, T> all, Map<String, T> changed, Predicate<T> removes) {
        if (changed.isEmpty()) {
            return all;
        }
        Map<String, T> next = new TreeMap<>(all);
        next.putAll(changed);
        next.values().removeIf(removes);
        return Collections.unmodifiableMap(next);
    }
}
