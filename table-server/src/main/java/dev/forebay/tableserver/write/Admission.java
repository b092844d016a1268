package dev.forebay.tableserver.write;

import dev.forebay.tableserver.shard.HostedTable;
import java.time.Duration;

/** Holds a write back while the steps behind it are too far behind. */
public interface Admission {
    /** The longest that a write waits, for room or for a write that has the table alone. */
    Duration MAX_WAIT = Duration.ofSeconds(30);

    /** Returns once the table may take another write, or throws {@code OVERLOADED}. */
    void awaitRoom(HostedTable table);
}
