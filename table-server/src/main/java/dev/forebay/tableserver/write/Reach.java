package dev.forebay.tableserver.write;

import dev.forebay.model.table.Position;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Since when writers can reach one table. Its shards' silence before that does not show that they are idle. */
final class Reach {
    private Instant since;
    private Position end;

    /** When writers were first held back with no row stored since. */
    private @Nullable Instant stuckSince;

    Reach(Instant since, Position end) {
        this.since = since;
        this.end = end;
    }

    void lostAt(Instant now) {
        since = now;
    }

    /**
     * Whether the last {@code idle} tells. Back-pressure that still lets rows in does not count, or a busy table would
     * wait for its idle shard for ever.
     */
    boolean hasLasted(Duration idle, Instant now, Position presentEnd, boolean holdsWritersBack) {
        if (!presentEnd.equals(end)) {
            end = presentEnd;
            stuckSince = null;
        } else if (holdsWritersBack) {
            stuckSince = stuckSince == null ? now : stuckSince;
            if (!now.isBefore(stuckSince.plus(idle.dividedBy(2)))) {
                lostAt(now);
            }
            return false;
        }
        return !now.isBefore(since.plus(idle));
    }
}
