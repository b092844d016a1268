package dev.forebay.client;

import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Where one call goes, and when to give up on that place. */
record Route(RouteCache cache, Server server, @Nullable TableName table) {
    /** How often a call that waits should ask {@link #isDeadEnd}. */
    static final long GLANCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONG_STALL_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Whether the call takes a detour, which it can leave when that suits it. */
    boolean isDetour() {
        return cache.isMisplaced(server, table);
    }

    /** A call that cannot be made again is given far longer, since a node that is only slow would still finish it. */
    boolean isDeadEnd(long stalledNanos, boolean repeatable) {
        if (stalledNanos < STALL_NANOS) {
            return false;
        }
        cache.refresh(server, table, Duration.ofMillis(stalledNanos < LONG_STALL_NANOS ? 200 : 1000));
        return repeatable
                ? isDetour() || cache.isSilent(server, Duration.ofSeconds(2))
                : cache.isSilent(server, Duration.ofSeconds(15));
    }

    void lost() {
        cache.lost(server);
    }
}
