package dev.forebay.faults.history;

/** What a client was told. */
public enum Outcome {
    SUCCEEDED,
    /** Refused or aborted: it has had no effect, and never will. */
    FAILED,
    /** It may have taken effect, or do so at any later time. */
    UNKNOWN
}
