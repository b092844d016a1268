package dev.forebay.tableserver.write;

import dev.forebay.model.batch.RowRules;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.session.Allowance;
import dev.forebay.model.session.Throttle;
import dev.forebay.model.table.Quotas;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Holds a table to its quota at its owner, where the writes of every node and of SQL meet. Gateways tell clients sooner. */
final class TableQuota {
    private TableQuota() {}

    /** Waits for the writes before this batch to be paid for, or throws {@code OVERLOADED} at once if that takes long. */
    static void admit(HostedTable table, CheckedBatch batch) {
        Quotas.Rate rate = table.definition().options().quotas().table();
        if (rate.isUnlimited()) {
            return;
        }
        Duration debt = table.use().allowance().take(rate, 0, 0, System.nanoTime());
        if (debt.compareTo(Admission.MAX_WAIT) > 0) {
            throw new Throttle(debt, rate, Optional.empty())
                    .refusal(table.definition().name());
        }
        count(table, batch);
        try {
            TimeUnit.NANOSECONDS.sleep(debt.toNanos());
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
    }

    static boolean isOverdrawn(HostedTable table) {
        Quotas.Rate rate = table.definition().options().quotas().table();
        return !rate.isUnlimited()
                && table.use().allowance().take(rate, 0, 0, System.nanoTime()).compareTo(Duration.ZERO) > 0;
    }

    /** For a later batch of an atomic write that was admitted. */
    static void count(HostedTable table, CheckedBatch batch) {
        Quotas.Rate rate = table.definition().options().quotas().table();
        if (!rate.isUnlimited()) {
            Allowance allowance = table.use().allowance();
            allowance.take(rate, batch.rows(), RowRules.bytesOf(batch.columns(), 0, batch.rows()), System.nanoTime());
        }
    }
}
