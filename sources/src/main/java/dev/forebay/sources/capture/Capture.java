package dev.forebay.sources.capture;

import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceTable.Phase;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sources.database.Jdbc;
import dev.forebay.sources.database.Landing;
import dev.forebay.sources.database.Mirrored;
import dev.forebay.sources.database.MirroredTables;
import dev.forebay.sources.database.SourceColumn;
import dev.forebay.sources.database.TableChoice;
import dev.forebay.sources.database.TableShape;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Feed;
import dev.forebay.sources.run.SourceRun;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows one database's log into its mirrors. It commits only between the database's transactions, and each time with the log's
 * position, so a transaction is visible whole and is taken in once. It belongs to one thread.
 */
final class Capture implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);

    /** Each commit costs some syncs, however few its rows. */
    private static final Duration BETWEEN_COMMITS = Duration.ofMillis(100);

    private static final Duration BETWEEN_MARKS = Duration.ofSeconds(1);
    private static final Duration LONGEST_BETWEEN_MARKS = Duration.ofSeconds(10);

    private final SourceRun run;
    private final LoggingServer server;
    private final Jdbc jdbc;
    private final TableChoice choice;
    private final Delivery delivery;
    private final MirroredTables tables;
    private final Applier applier;
    private final Marks marks = new Marks();
    private final Map<String, List<String>> loggedColumns = new HashMap<>();
    private @Nullable TableCopy copy;
    private Optional<Marks.Asked> passed = Optional.empty();
    private long position;
    private boolean isBetweenTransactions;
    private long refreshNanos;
    private long markedFor;
    private long nextMarkNanos = System.nanoTime();
    private long committedNanos = System.nanoTime();

    Capture(SourceRun run, LoggingServer server, Jdbc jdbc, TableChoice choice) {
        this.run = run;
        this.server = server;
        this.jdbc = jdbc;
        this.choice = choice;
        delivery = run.deliver("log");
        tables = new MirroredTables(run, choice, delivery);
        applier = new Applier(run, delivery, (plan, row) -> server.reread(jdbc, plan, row));
    }

    /** Returns once all of the source is to be copied again. */
    void run(boolean copiesFirst) {
        long restartedFor = run.source().requests().resyncOf(Source.Requests.ALL);
        refresh(copiesFirst);
        try (ChangeLog log = new ChangeLog(server.attach(jdbc, run, choice), run)) {
            while (run.source().requests().resyncOf(Source.Requests.ALL) == restartedFor) {
                run.check();
                askDatabase();
                for (LogEvent event : log.poll(POLL)) {
                    isBetweenTransactions = event instanceof LogEvent.Boundary;
                    if (event instanceof LogEvent.Boundary boundary) {
                        position = boundary.position();
                        commitIfDue(log);
                    } else {
                        take((LogEvent.Change) event);
                    }
                }
                if (isBetweenTransactions) {
                    commitIfDue(log);
                }
            }
        }
    }

    /** Ends the run, so that a copy that waits for the database ends too. */
    @Override
    public void close() {
        try (delivery) {
            run.close();
            Optional.ofNullable(copy).ifPresent(TableCopy::close);
        }
    }

    /** The catalog is read after the mark, since the log does not tell all that has changed before that. */
    private void askDatabase() {
        long request = run.source().requests().latest();
        long startNanos = System.nanoTime();
        if (request > markedFor || startNanos - nextMarkNanos >= 0) {
            markedFor = request;
            marks.add(server.mark(jdbc), request);
            refresh(true);
            // A large catalog is read less often.
            nextMarkNanos = startNanos + Math.max(BETWEEN_MARKS.toNanos(), 10 * refreshNanos);
        }
    }

    private void refresh(boolean copiesNew) {
        long startNanos = System.nanoTime();

        List<TableShape> shapes = server.follow(jdbc, run.source(), server.tables(jdbc, choice));
        refreshNanos = Math.min(LONGEST_BETWEEN_MARKS.toNanos() / 10, System.nanoTime() - startNanos);
        tables.refresh(shapes, copiesNew);
    }

    private void take(LogEvent.Change change) {
        Mirrored table = tables.find(change.table())
                .filter(found -> !found.is(Phase.PAUSED))
                .orElse(null);
        if (table == null) {
            return;
        }
        run.pace(1);
        if (change.kind() == LogEvent.Kind.REWRITE || (hasNewColumns(change) && !knows(table, change.columns()))) {
            refresh(true);
        }
        if (table.is(Phase.LIVE)) {
            apply(table, change);
        } else if (copy != null && copy.table().equals(table) && copy.isWanted()) {
            copy.spool().add(change);
        }
    }

    @SuppressWarnings("ReferenceEquality") // The list stays the same object.
    private boolean hasNewColumns(LogEvent.Change change) {
        return loggedColumns.put(change.table(), change.columns()) != change.columns();
    }

    private static boolean knows(Mirrored table, List<String> columns) {
        return table.plan().shape().columns().stream()
                .map(SourceColumn::name)
                .toList()
                .equals(columns);
    }

    private void apply(Mirrored table, LogEvent.Change change) {
        if (change.kind() == LogEvent.Kind.REWRITE) {
            tables.copyAgain(table, "A statement has changed it");
        } else {
            guard(table, () -> applier.apply(table, change));
        }
    }

    /** What goes wrong with one table leaves the others running. */
    private void guard(Mirrored table, Runnable step) {
        int copies = table.copies();
        try {
            step.run();
        } catch (Landing.NeedsCopy tooMany) {
            tables.copyAgain(table, String.valueOf(tooMany.getMessage()));
        } catch (ForebayException failure) {
            if (!MirroredTables.isItsOwn(failure)) {
                throw failure;
            }
            Mirrored refuser = failure instanceof Feed.Refused refused
                    ? tables.in(Phase.LIVE).stream()
                            .filter(each -> each.plan().mirror().id().equals(refused.table()))
                            .findFirst()
                            .orElse(table)
                    : table;
            if (!refuser.equals(table)) {
                tables.pause(refuser, failure.getMessage());
                tables.copyAgain(table, "Its change was cut short");
                return;
            }
            if (failure instanceof Feed.Refused && failure.code() == ErrorCode.LIMIT_EXCEEDED && table.is(Phase.LIVE)) {
                tables.copyAgain(table, failure.getMessage());
                return;
            }
            // The value may only be too large for a type that has been widened since.
            refresh(true);
            if (table.copies() == copies) {
                tables.pause(table, failure.getMessage());
            }
        }
    }

    private void commitIfDue(ChangeLog log) {
        boolean hasWaited = System.nanoTime() - committedNanos >= BETWEEN_COMMITS.toNanos();
        boolean hasCopied = finishCopy(log);
        if (hasCopied || marks.anyPassed(position) || (hasWaited && (applier.hasRows() || delivery.hasNews()))) {
            commit(log);
        }
        if (copy == null && !delivery.hasNews()) {
            // Only once that state is committed, or a crash would have the log replayed over a later copy.
            copy = tables.firstCopying()
                    .map(table -> new TableCopy(run, server, table))
                    .orElse(null);
        }
    }

    /** True if a copy has ended, and the log has passed it. */
    private boolean finishCopy(ChangeLog log) {
        TableCopy ended = copy;
        if (ended == null) {
            return false;
        }
        Mirrored table = ended.table();
        boolean isWanted = ended.isWanted();
        if (!ended.hasEnded()) {
            return false;
        }
        if (isWanted) {
            guard(table, ended::snapshot);
        }
        if (ended.isWanted()) {
            LoggingServer.Snapshot snapshot = ended.snapshot();
            if (snapshot.before() > position) {
                return false;
            }
            ended.spool().replay(table.name(), change -> {
                if (ended.isWanted() && !snapshot.holds().test(change.origin())) {
                    apply(table, change);
                }
                if (applier.isHalfFull()) {
                    commit(log);
                }
            });
            if (ended.isWanted()) {
                tables.copied(table);
            }
        }
        ended.close();
        copy = null;
        return true;
    }

    private void commit(ChangeLog log) {
        applier.finish(this::guard);
        Optional<Marks.Asked> newly = marks.takePassed(position);
        passed = newly.isPresent() ? newly : passed;
        boolean isWhole = tables.firstCopying().isEmpty();
        delivery.save(LoggingServer.POSITION, Long.toString(position));
        log.format().save(position, delivery);
        delivery.commit(
                passed.map(asked -> asked.mark().time()),
                passed.filter(any -> isWhole).map(Marks.Asked::request).orElse(0L));
        committedNanos = System.nanoTime();
        log.release(position);
        newly.ifPresent(asked -> run.heartbeat(
                tables.in(Phase.LIVE).stream()
                        .map(table -> table.plan().mirror())
                        .toList(),
                asked.mark().time()));
    }
}
