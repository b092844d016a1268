package dev.forebay.tableserver.shard;

import dev.forebay.model.service.TableProgress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Waits on a table, which wakes its waiters with each change, watermark, bookmark and definition. */
public final class ChangeWaits {
    private ChangeWaits() {}

    /** False if the time ran out. Throws if the table is gone. */
    public static boolean until(HostedTable table, BooleanSupplier condition, Duration maxWait) {
        synchronized (table) {
            boolean reached = Waits.until(table, () -> table.isGone() || condition.getAsBoolean(), maxWait);
            table.checkOpen();
            return reached;
        }
    }

    /** For a condition that is not about the table. */
    public static void wake(HostedTable table) {
        synchronized (table) {
            table.notifyAll();
        }
    }

    /** How far the table has come, once that differs from what was seen or the time is up. */
    public static TableProgress forProgress(HostedTable table, Optional<TableProgress> seen, Duration maxWait) {
        until(table, () -> seen.filter(progressOf(table)::isAsFarAs).isEmpty(), maxWait);
        return progressOf(table);
    }

    private static TableProgress progressOf(HostedTable table) {
        TableCut cut = table.cut();
        return new TableProgress(
                cut.position(),
                cut.time().watermark(),
                table.definition().schemaVersion(),
                table.feed().status());
    }
}
