package dev.forebay.sources.capture;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sources.database.Jdbc;
import dev.forebay.sources.database.Mirrored;
import dev.forebay.sources.database.SourceRows;
import dev.forebay.sources.database.TablePlan;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.SourceRun;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Copies one table on a thread of its own, while the log goes on. The table's changes wait in a spool, and those that the snapshot
 * lacks are applied afterwards.
 */
final class TableCopy implements AutoCloseable {
    private final Mirrored table;
    private final int number;
    private final Spool spool;
    private final CompletableFuture<LoggingServer.Snapshot> copied = new CompletableFuture<>();
    private volatile boolean cancelled;

    TableCopy(SourceRun run, LoggingServer server, Mirrored table) {
        this.table = table;
        number = table.copies();
        spool = new Spool(run.means().scratchFolder());
        TablePlan plan = table.plan();
        Thread thread = new Thread(
                () -> {
                    try {
                        copied.complete(copy(run, server, plan));
                    } catch (RuntimeException | Error failure) {
                        copied.completeExceptionally(failure);
                    }
                },
                "forebay-copy-" + table.name());
        thread.setDaemon(true);
        thread.start();
    }

    Mirrored table() {
        return table;
    }

    Spool spool() {
        return spool;
    }

    /** Once it is not, it ends as soon as it can. */
    boolean isWanted() {
        cancelled |= table.copies() != number;
        return !cancelled;
    }

    boolean hasEnded() {
        return copied.isDone();
    }

    /** Throws what the copy failed with. */
    LoggingServer.Snapshot snapshot() {
        try {
            return copied.join();
        } catch (CompletionException failure) {
            throw ForebayException.from(failure);
        }
    }

    /** Waits for its thread. */
    @Override
    public void close() {
        cancelled = true;
        try (spool) {
            copied.handle((snapshot, failure) -> true).join();
        }
    }

    private LoggingServer.Snapshot copy(SourceRun run, LoggingServer server, TablePlan plan) {
        try (Jdbc jdbc = server.connect().within(run);
                Delivery delivery = run.deliver("copy")) {
            LoggingServer.Snapshot snapshot = server.beginPlacedSnapshot(jdbc, plan.shape());
            new SourceRows(server, jdbc, plan).copy(run, delivery, row -> {
                if (cancelled) {
                    throw new ForebayException(ErrorCode.CANCELLED, "The copy is no longer wanted");
                }
            });
            delivery.commit(Optional.empty(), 0);
            return snapshot;
        }
    }
}
