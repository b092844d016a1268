package dev.forebay.sources.capture;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a database's log tells, in its order. */
public sealed interface LogEvent {
    /** Stands for a large value that an update has left alone, and that the log does not repeat. No database's text has a NUL here. */
    String UNCHANGED = "\0unchanged\0value";

    /** All transactions before this position have been told whole, and none after it. */
    record Boundary(long position) implements LogEvent {}

    /** What a change does. */
    enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** A statement may have changed any of the table's rows. */
        REWRITE
    }

    /**
     * One change of one table.
     *
     * @param origin tells its transaction's place beside a snapshot
     * @param columns the same list while they stay the same
     * @param before null if the key is unchanged and the log has no old rows; it may have only the key
     */
    record Change(
            String table,
            Kind kind,
            long origin,
            List<String> columns,
            @Nullable String @Nullable [] before,
            @Nullable String @Nullable [] after)
            implements LogEvent {}
}
