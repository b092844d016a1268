package dev.forebay.faults.history;

import java.util.List;

/** What an operation asked for and, if it succeeded, what it was given. */
public sealed interface Action {
    /** Stores all of its entries or none. */
    record Write(List<Entry> entries) implements Action {}

    /** Asks the snapshot view for every key from {@code first} to {@code last}. */
    record Read(Table table, long first, long last, List<Entry> rows) implements Action {}

    /** One query for the sum of the credits less the sum of the debits. */
    record Balance(long total) implements Action {}

    /** What a subscriber got next. {@code from} is the offset that it had reached in each shard. */
    record Follow(Table table, List<Long> from, List<Change> changes) implements Action {}

    /** A reader stores its offset in each shard. No other client commits in its group. */
    record Commit(Table table, List<Long> offsets) implements Action {}

    /** A reader asks for the offsets that it has stored. */
    record Resume(Table table, List<Long> offsets) implements Action {}

    /** Something that must change no answer: a table service, a fault, or a read that gave nothing. */
    record Other(String what) implements Action {}
}
