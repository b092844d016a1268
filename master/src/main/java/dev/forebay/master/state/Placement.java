package dev.forebay.master.state;

import org.jspecify.annotations.Nullable;

/** The group that has a table, and the move that is under way, if any. */
public record Placement(int group, @Nullable Move move) {
    /** @param number of the decision that began it */
    public record Move(int to, long number) {}

    public static Placement in(int group) {
        return new Placement(group, null);
    }

    /** Whether the group has the table or may get it. */
    public boolean concerns(int other) {
        return group == other || (move != null && move.to() == other);
    }
}
