package dev.forebay.master.sources;

/**
 * One table or topic that a source takes in.
 *
 * @param mirror the name of Forebay's table
 * @param note why it is paused, or what its mirror lacks; else empty
 * @param shape tells its connector whether the table has changed since
 * @param asOf the last decision that was known when its copy or its pause began
 */
public record SourceTable(String mirror, Phase phase, String note, String shape, long asOf, long sinceMicros) {
    /** Only a live table takes changes. */
    public enum Phase {
        COPYING,
        LIVE,
        PAUSED,
        /** In a step: the source no longer takes it in. */
        GONE
    }
}
