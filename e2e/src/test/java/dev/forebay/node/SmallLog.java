package dev.forebay.node;

import dev.forebay.disk.LocalDisk;
import dev.forebay.tableserver.server.Limits;
import java.time.Clock;

/** Opens nodes whose log is sealed early and is soon full, which no setting can ask for. */
public final class SmallLog {
    private SmallLog() {}

    public static Node open(NodeSettings settings, long logBytes) {
        Limits limits =
                new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, logBytes / 8, logBytes, 100_000, 10_000, 32 << 20);
        return Node.open(settings, new LocalDisk(), Clock.systemUTC(), limits);
    }
}
