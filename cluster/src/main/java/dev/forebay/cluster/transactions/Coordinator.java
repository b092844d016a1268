package dev.forebay.cluster.transactions;

import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.TableState;
import dev.forebay.master.transactions.Ending;
import dev.forebay.master.transactions.Transaction;
import dev.forebay.master.transactions.TransactionChange;
import dev.forebay.master.transactions.Transactions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.SourceService;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.Staging;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Serves transactions on any node, and keeps nothing of them: their rows go to the tables' owners, and each step is a
 * decision of the master.
 */
public final class Coordinator implements TransactionService {
    private static final Duration LONGEST_APPLY = Duration.ofSeconds(30);

    private final Decisions decisions;
    private final Staging staging;
    private final Clock clock;

    public Coordinator(Decisions decisions, Staging staging, Clock clock) {
        this.decisions = decisions;
        this.staging = staging;
        this.clock = clock;
    }

    @Override
    public TransactionId begin(String name, UUID writer, boolean resumes, Duration timeout) {
        checkName(name);
        checkTimeout(timeout);
        long nonce = ThreadLocalRandom.current().nextLong();
        OptionalLong number = decide(new TransactionChange.Begin(
                name, writer, resumes, nonce, now(), TimeUnit.MICROSECONDS.convert(timeout)));
        if (number.isPresent()) {
            return new TransactionId(number.getAsLong(), nonce);
        }
        if (resumes && known().isHeldByAnother(name, writer)) {
            throw new ForebayException(ErrorCode.FENCED, "A newer writer has taken the name '%s'".formatted(name));
        }
        throw new ForebayException(
                ErrorCode.LIMIT_EXCEEDED,
                "%d transactions are unfinished, which is the limit; commit or abort some"
                        .formatted(Transactions.MAX_UNFINISHED));
    }

    @Override
    public void write(TransactionId id, TableDefinition table, VectorSchemaRoot batch, int sequence) {
        // A copy that lags may let a batch into a transaction that has ended. Nothing ever commits that batch.
        if (decisions.state().decided() < id.number()) {
            decisions.sync();
        }
        Transaction transaction = known().undecided(id).orElseThrow(() -> ended(id));
        if (!transaction.name().startsWith(SourceService.WRITER_PREFIX)) {
            decisions
                    .state()
                    .table(table.id())
                    .ifPresent(now -> now.definition().checkTakesWrites());
        }
        if (transaction.prepared()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Transaction " + id + " is prepared, and takes no more rows");
        }
        staging.stage(id.number(), table, batch, sequence);
    }

    @Override
    public void prepare(TransactionId id, Map<TableId, Integer> batches) {
        if (batches.size() > MAX_TABLES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED, "A transaction may write to " + MAX_TABLES + " tables");
        }
        decisions.sync();
        if (isOpen(id)) {
            Optional<ForebayException> refusal = firstMismatch(id, batches);
            if (refusal.isEmpty()) {
                List<TableId> tables = batches.entrySet().stream()
                        .filter(sent -> sent.getValue() > 0)
                        .map(Map.Entry::getKey)
                        .toList();
                decide(new TransactionChange.Prepare(id, tables, now()));
            } else {
                // An owner may have discarded the rows because the transaction has just ended.
                decisions.sync();
            }
            if (isOpen(id)) {
                throw refusal.orElseGet(() -> tableGone(id));
            }
        }
        if (known().undecided(id).isEmpty() && !isCommitted(id)) {
            throw ended(id);
        }
    }

    @Override
    public void commit(TransactionId id) {
        if (decide(new TransactionChange.Commit(id, now())).isEmpty()) {
            if (decisions.state().isFenced(id)) {
                throw new ForebayException(
                        ErrorCode.FORBIDDEN,
                        "Transaction " + id + " cannot be committed: a standby has taken its tables over");
            }
            boolean undecided = known().undecided(id).isPresent();
            if (!isCommitted(id)) {
                throw undecided
                        ? new ForebayException(
                                ErrorCode.INVALID_ARGUMENT,
                                "Transaction " + id + " is not prepared, so it cannot be committed")
                        : ended(id);
            }
        }
        awaitReadable(id);
    }

    boolean holdsRows(TransactionId id, TableId table) {
        return staging.batches(id.number(), table) > 0;
    }

    /** Of a transaction that has ended. */
    void awaitReadable(TransactionId id) {
        MasterState state = decisions.state();
        long deadlineNanos = System.nanoTime() + LONGEST_APPLY.toNanos();
        for (long seen = state.decided(); known().isUnfinished(id.number()); seen = state.decided()) {
            long leftNanos = deadlineNanos - System.nanoTime();
            if (leftNanos <= 0) {
                throw new ForebayException(
                        ErrorCode.OUTCOME_UNKNOWN,
                        "Transaction " + id
                                + " is committed, but may not be readable yet in every table; repeat the commit to wait for that");
            }
            state.awaitAfter(seen, Duration.ofNanos(leftNanos));
        }
    }

    @Override
    public void abort(TransactionId id) {
        decide(new TransactionChange.Abort(id, now()));
        if (known().endingOf(id).filter(ending -> ending != Ending.COMMITTED).isEmpty()) {
            throw ended(id);
        }
    }

    @Override
    public List<TransactionId> prepared(String name) {
        checkName(name);
        return decisions.sync().transactions().prepared(name);
    }

    private Optional<ForebayException> firstMismatch(TransactionId id, Map<TableId, Integer> batches) {
        for (Map.Entry<TableId, Integer> sent : batches.entrySet()) {
            Optional<TableState> table = decisions.state().table(sent.getKey()).filter(TableState::isLive);
            if (table.isEmpty()) {
                return Optional.of(tableGone(id));
            }
            int held = staging.batches(id.number(), sent.getKey());
            if (held != sent.getValue()) {
                return Optional.of(new ForebayException(
                        ErrorCode.OUT_OF_SEQUENCE,
                        "Transaction %s cannot be prepared: table %s holds %d of its batches, not %d"
                                .formatted(id, table.get().definition().name(), held, sent.getValue())));
            }
        }
        return Optional.empty();
    }

    /** Empty if its premises do not hold. Either way this node's copy of the state then shows why. */
    OptionalLong decide(TransactionChange change) {
        try {
            return OptionalLong.of(decisions.decide(new Decision.OfTransactions(change)));
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CONFLICT) {
                throw failure;
            }
            return OptionalLong.empty();
        }
    }

    private boolean isOpen(TransactionId id) {
        return known().undecided(id)
                .filter(transaction -> !transaction.prepared())
                .isPresent();
    }

    private boolean isCommitted(TransactionId id) {
        return known().endingOf(id).equals(Optional.of(Ending.COMMITTED));
    }

    private ForebayException ended(TransactionId id) {
        String which = "Transaction " + id;
        return known().endingOf(id)
                .map(ending -> switch (ending) {
                    case COMMITTED -> new ForebayException(ErrorCode.ALREADY_COMMITTED, which + " is committed");
                    case ABORTED -> new ForebayException(ErrorCode.ABORTED, which + " was aborted");
                    case TIMED_OUT ->
                        new ForebayException(ErrorCode.ABORTED, which + " was aborted, since it timed out");
                    case FENCED ->
                        new ForebayException(
                                ErrorCode.FENCED, which + " was aborted, since a newer writer has taken its name");
                })
                .orElseGet(() -> new ForebayException(
                        ErrorCode.NOT_FOUND,
                        which + " is unknown: it never began here, or ended too long ago to be remembered"));
    }

    private static ForebayException tableGone(TransactionId id) {
        return new ForebayException(
                ErrorCode.NOT_FOUND,
                "Transaction " + id + " cannot be prepared: one of its tables was dropped or detached");
    }

    static void checkTimeout(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(MAX_TIMEOUT) > 0) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A transaction's time-out must be above 0 and at most %d hours".formatted(MAX_TIMEOUT.toHours()));
        }
    }

    private static void checkName(String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_CHARS) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A writer's name must have from 1 to " + MAX_NAME_CHARS + " characters");
        }
    }

    private Transactions known() {
        return decisions.state().transactions();
    }

    long now() {
        return Micros.of(clock.instant());
    }
}
