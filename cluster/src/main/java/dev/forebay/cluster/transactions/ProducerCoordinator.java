package dev.forebay.cluster.transactions;

import dev.forebay.cluster.route.DecidedRoutes;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.TableState;
import dev.forebay.master.transactions.ProducerState;
import dev.forebay.master.transactions.TransactionChange;
import dev.forebay.master.transactions.Transactions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.Producers;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.write.ProducedWrites;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Serves producers on any node, and keeps nothing: their sequences are in the tables' logs, and the rest in the master's. */
public final class ProducerCoordinator implements Producers {
    private final Coordinator coordinator;
    private final Decisions decisions;
    private final DecidedRoutes routes;

    public ProducerCoordinator(Coordinator coordinator, Decisions decisions, DecidedRoutes routes) {
        this.coordinator = coordinator;
        this.decisions = decisions;
        this.routes = routes;
    }

    @Override
    public CompletableFuture<Long> produce(
            TableDefinition table, VectorSchemaRoot batch, BatchOrigin origin, @Nullable TransactionId transaction) {
        ProducedWrites writes = routes.localOwnerOf(table.id())
                .orElseThrow(() ->
                        new ForebayException(ErrorCode.NOT_OWNER, "Table " + table.name() + " is not served here"))
                .tables()
                .produced();
        return transaction == null
                ? writes.write(table, batch, origin)
                : writes.stage(transaction.number(), table, batch, origin);
    }

    @Override
    public NamedProducer register(String name, Duration timeout, @Nullable NamedProducer previous) {
        if (name.isEmpty() || name.length() > MAX_NAME_CHARS) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A transactional id must have from 1 to " + MAX_NAME_CHARS + " characters");
        }
        Coordinator.checkTimeout(timeout);
        long spareId = Producers.newId();
        coordinator.decide(new TransactionChange.Register(
                name, previous, spareId, TimeUnit.MICROSECONDS.convert(timeout), coordinator.now()));
        ProducerState state = stateOf(name);
        // A later registration may have followed at once. Its epoch is not this caller's to use.
        if (state.registration() != spareId && (previous == null || !previous.equals(state.earlier()))) {
            throw fenced(name);
        }
        awaitLastCommit(state);
        return state.producer();
    }

    @Override
    public TransactionId enlist(NamedProducer producer, List<TableId> tables) {
        decisions.sync();
        Optional<TransactionId> known = openWith(producer, tables);
        if (known.isPresent()) {
            return known.get();
        }
        OptionalLong made = coordinator.decide(new TransactionChange.Enlist(
                producer, tables, ThreadLocalRandom.current().nextLong(), coordinator.now()));
        return openWith(producer, tables)
                .orElseThrow(() -> made.isPresent()
                        ? noTransaction(producer, "has just ended its transaction")
                        : new ForebayException(
                                ErrorCode.LIMIT_EXCEEDED,
                                "A transaction may write to %d tables, and %d may be unfinished"
                                        .formatted(TransactionService.MAX_TABLES, Transactions.MAX_UNFINISHED)));
    }

    @Override
    public TransactionId transactionOf(NamedProducer producer, List<TableId> tables) {
        // A copy that lags could name the transaction before this one, in which the rows would be lost.
        decisions.sync();
        return openWith(producer, tables)
                .orElseThrow(() -> noTransaction(producer, "has no open transaction to which it has added this"));
    }

    @Override
    public NamedProducer end(NamedProducer producer, boolean commits, boolean renews) {
        decisions.sync();
        ProducerState state = stateOf(producer.name());
        if (!hasEnded(state, producer, renews)) {
            checkCurrent(state, producer);
            List<TableId> written = commits ? writtenTables(state) : List.of();
            coordinator.decide(new TransactionChange.End(
                    producer,
                    state.open().orElse(null),
                    commits,
                    written,
                    renews,
                    Producers.newId(),
                    coordinator.now()));
            state = stateOf(producer.name());
            if (!hasEnded(state, producer, renews)) {
                throw whyNotEnded(producer, written);
            }
        }
        if (commits != (state.phase() == ProducerState.Phase.COMMITTED)) {
            throw commits
                    ? noTransaction(producer, "has aborted its transaction")
                    : new ForebayException(
                            ErrorCode.ALREADY_COMMITTED,
                            "Producer '%s' has committed its transaction".formatted(producer.name()));
        }
        awaitLastCommit(state);
        return state.producer();
    }

    private static boolean hasEnded(ProducerState state, NamedProducer producer, boolean renews) {
        return (state.phase() == ProducerState.Phase.COMMITTED || state.phase() == ProducerState.Phase.ABORTED)
                && producer.equals(renews ? state.earlier() : state.producer());
    }

    /** A producer commits only once all its batches are acknowledged, so the tables have all that they will get. */
    private List<TableId> writtenTables(ProducerState state) {
        TransactionId id = state.open().orElseThrow(() -> noTransaction(state.producer(), "has no open transaction"));
        return state.tables().stream()
                .filter(table -> !isLive(table) || coordinator.holdsRows(id, table))
                .toList();
    }

    private ForebayException whyNotEnded(NamedProducer producer, List<TableId> written) {
        Optional<TransactionId> open = openWith(producer, List.of());
        if (open.isEmpty()) {
            return noTransaction(producer, "has no open transaction");
        }
        if (!written.stream().allMatch(this::isLive)) {
            return noTransaction(producer, "cannot commit: one of its transaction's tables was dropped or detached");
        }
        return decisions.state().isFenced(open.get()) || written.stream().anyMatch(decisions.state()::isFenced)
                ? new ForebayException(
                        ErrorCode.FORBIDDEN,
                        "Producer '%s' cannot commit: a standby has taken its tables over".formatted(producer.name()))
                : new ForebayException(
                        ErrorCode.CONFLICT,
                        "The transaction of producer '%s' changed meanwhile; try again".formatted(producer.name()));
    }

    private Optional<TransactionId> openWith(NamedProducer producer, List<TableId> tables) {
        Transactions known = decisions.state().transactions();
        // In one step, or a transaction that has just ended would seem to have timed out.
        synchronized (known) {
            ProducerState state = stateOf(producer.name());
            checkCurrent(state, producer);
            if (state.open().isPresent()
                    && state.open().flatMap(known::undecided).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.ABORTED,
                        "The transaction of producer '%s' was aborted, since it timed out".formatted(producer.name()));
            }
            return state.open().filter(id -> state.tables().containsAll(tables));
        }
    }

    private static void checkCurrent(ProducerState state, NamedProducer producer) {
        if (!state.producer().equals(producer)) {
            throw state.producer().id() == producer.id() ? fenced(producer.name()) : unknown(producer.name());
        }
    }

    private void awaitLastCommit(ProducerState state) {
        if (state.transaction() != null) {
            coordinator.awaitReadable(state.transaction());
        }
    }

    private ProducerState stateOf(String name) {
        return decisions.state().transactions().producer(name).orElseThrow(() -> unknown(name));
    }

    private boolean isLive(TableId table) {
        return decisions.state().table(table).filter(TableState::isLive).isPresent();
    }

    private static ForebayException fenced(String name) {
        return new ForebayException(
                ErrorCode.FENCED, "A newer producer has taken the transactional id '%s'".formatted(name));
    }

    private static ForebayException unknown(String name) {
        return new ForebayException(
                ErrorCode.NOT_FOUND,
                "The transactional id '%.500s' is not known with this producer's id".formatted(name));
    }

    private static ForebayException noTransaction(NamedProducer producer, String reason) {
        return new ForebayException(ErrorCode.INVALID_ARGUMENT, "Producer '%s' %s".formatted(producer.name(), reason));
    }
}
