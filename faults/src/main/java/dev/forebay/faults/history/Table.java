package dev.forebay.faults.history;

import java.util.Locale;

/** The tables of a run. Each has the columns {@code k} and {@code v}, and no key of an append table is written twice. */
public enum Table {
    EVENTS(false),
    /** A few keys are overwritten all the time. Each of the others is written once, and may then be deleted once. */
    REGISTERS(true),
    /** Every row here is written in one transaction with an equal row of {@link #CREDITS}. */
    DEBITS(false),
    CREDITS(true),
    /** A consumer group writes a row here for each of {@link #EVENTS}, with its key. */
    COPIES(false);

    public static final int SHARDS = 2;

    private final boolean keyed;

    Table(boolean keyed) {
        this.keyed = keyed;
    }

    public boolean isKeyed() {
        return keyed;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
