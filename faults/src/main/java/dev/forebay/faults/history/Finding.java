package dev.forebay.faults.history;

/** A broken promise, and the evidence. */
public record Finding(Kind kind, String evidence) {
    public enum Kind {
        /** A write that was acknowledged or read is gone, or an earlier write has replaced it. */
        LOST,
        DOUBLED,
        /** Something was read that no write, or only a failed or aborted one, can account for. */
        PHANTOM,
        /** A part of a write is stored. */
        TORN,
        TWO_VALUES_AT_AN_OFFSET,
        /** The incremental view skipped or repeated an offset. */
        BROKEN_SEQUENCE,
        STALE_READ,
        UNBALANCED_LEDGER,
        SNAPSHOT_IS_NOT_THE_FOLD,
        /** A group's offsets are not those that it committed. */
        WRONG_OFFSETS,
        /** A group's offsets and the rows of the same transactions disagree. */
        NOT_EXACTLY_ONCE
    }

    @Override
    public String toString() {
        return kind + ": " + evidence;
    }
}
