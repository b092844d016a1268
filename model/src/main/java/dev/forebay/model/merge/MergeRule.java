package dev.forebay.model.merge;

import org.jspecify.annotations.Nullable;

/**
 * Which of two changes to one key stands: the one with the greater ordering value, and on a tie, or with no ordering
 * column, the later one. A delete is a change like any other. The rule is associative, so memory, flush, compaction
 * and readers can each apply it to any part of a key's changes. Its Java and SQL forms stand side by side here.
 */
public final class MergeRule {
    private MergeRule() {}

    /**
     * Whether a later change replaces an earlier one.
     *
     * @param orderingComparison the later change's ordering value compared with the earlier one's; 0 if there is no
     *     ordering column
     */
    public static boolean laterWins(int orderingComparison) {
        return orderingComparison >= 0;
    }

    /** A SQL condition that holds when {@code challenger} replaces {@code holder}, whichever came first. */
    public static String winsSql(SqlChange challenger, SqlChange holder) {
        if (challenger.ordering() == null) {
            return challenger.sequence() + " > " + holder.sequence();
        }
        // One comparison of pairs: with an OR in its condition, DuckDB would run an anti join as nested loops.
        return "(%s, %s) > (%s, %s)"
                .formatted(challenger.ordering(), challenger.sequence(), holder.ordering(), holder.sequence());
    }

    /** SQL expressions for one change's ordering value, if the table has one, and a number that rises with its offset. */
    public record SqlChange(@Nullable String ordering, String sequence) {}
}
