package dev.forebay.sql.statement;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Runs;
import dev.forebay.sql.query.Replanning;
import dev.forebay.sql.query.StartedEdit;
import dev.forebay.sql.query.TableSources;
import dev.forebay.tableserver.TableEdit;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Begins the edits of statements, and decides which may run again after a conflict. */
public final class Edits {
    private static final int TRIES = 8;
    private static final Duration TURN_POLL = Duration.ofMillis(5);

    private final Catalog catalog;
    private final TableSources sources;
    private final Set<TableName> beingChanged = ConcurrentHashMap.newKeySet();

    public Edits(Catalog catalog, TableSources sources) {
        this.catalog = catalog;
        this.sources = sources;
    }

    /**
     * Runs a statement that replaces the rows which the table holds now. It runs again only if the table has had no
     * change since, for a later edit would take away writes that must stay.
     */
    public void replace(String statement, TableName table, List<TableName> read, Run run, Consumer<StartedEdit> work) {
        AtomicReference<@Nullable Position> start = new AtomicReference<>();
        try {
            repeat(statement, table, read, run, work, edit -> {
                Position position = edit.pinned().position();
                return start.compareAndSet(null, position) || position.equals(start.get());
            });
        } catch (ForebayException failure) {
            boolean wouldBeRouted = failure.code() == ErrorCode.NOT_OWNER || failure instanceof Runs.ShuttingDown;
            // Another owner would not know where this one began.
            throw wouldBeRouted && start.get() != null
                    ? changedNothing(ErrorCode.UNAVAILABLE, statement, table, failure)
                    : failure;
        }
    }

    /** Runs a statement that picks its rows anew each time. Such statements take turns, or they would undo each other's work. */
    void change(String statement, TableName table, List<TableName> read, Run run, Consumer<StartedEdit> work) {
        while (!beingChanged.add(table)) {
            run.pause(TURN_POLL);
        }
        try {
            repeat(statement, table, read, run, work, edit -> true);
        } finally {
            beingChanged.remove(table);
        }
    }

    private void repeat(
            String statement,
            TableName table,
            List<TableName> read,
            Run run,
            Consumer<StartedEdit> work,
            Predicate<TableEdit> mayRun) {
        ForebayException conflict = null;
        for (int tries = 0; tries < TRIES; tries++) {
            try (StartedEdit started = Replanning.call(
                    run, () -> Replanning.pinning(() -> new StartedEdit(catalog, sources, table, read)))) {
                if (!mayRun.test(started.edit())) {
                    break;
                }
                run.check();
                work.accept(started);
                return;
            } catch (ForebayException failure) {
                if (failure.code() != ErrorCode.CONFLICT) {
                    throw failure;
                }
                conflict = failure;
            }
        }
        throw changedNothing(ErrorCode.CONFLICT, statement, table, requireNonNull(conflict));
    }

    private static ForebayException changedNothing(
            ErrorCode code, String statement, TableName table, ForebayException cause) {
        return new ForebayException(
                code,
                "%s changed nothing in table %s, and can be run again: %s"
                        .formatted(statement, table, cause.getMessage()),
                cause);
    }
}
