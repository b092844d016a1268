package dev.forebay.master.transactions;

/** How a transaction ended. */
public enum Ending {
    COMMITTED,
    ABORTED,
    TIMED_OUT,
    FENCED
}
