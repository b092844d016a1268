package dev.forebay.master.transactions;

import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * The master's part of every transaction.
 *
 * <pre>
 * Begin -> open -- Prepare -> prepared -- Commit -> committed, waiting for its tables -- Applied -> committed
 * open, prepared -- Abort, Expire -> aborted
 * open -- another writer's Begin under the same name -> aborted
 * </pre>
 */
public final class Transactions {
    /** Of those that are open, prepared, or not yet applied. */
    public static final int MAX_UNFINISHED = 10_000;

    public static final Duration PREPARED_LIFETIME = Duration.ofDays(7);
    private static final int MAX_WRITERS = 20_000;

    /** By number. */
    private final Map<Long, Transaction> undecided = new TreeMap<>();

    /** By the transaction's number, in the order of the decisions. */
    private final Map<Long, DecidedCommit> unapplied = new LinkedHashMap<>();

    /** Who has each name, the longest idle first. */
    private final Map<String, UUID> writers = new LinkedHashMap<>();

    private final Outcomes outcomes = new Outcomes();
    private final ProducerNames producers;

    /** All of it at one moment. */
    public record Image(
            List<Transaction> undecided,
            List<DecidedCommit> unapplied,
            Map<String, UUID> writers,
            List<Outcomes.Outcome> outcomes,
            List<ProducerState> producers) {
        public static final Image EMPTY = new Image(List.of(), List.of(), Map.of(), List.of(), List.of());
    }

    public Transactions(Image image) {
        image.undecided().forEach(each -> undecided.put(each.id().number(), each));
        image.unapplied().forEach(each -> unapplied.put(each.transaction(), each));
        writers.putAll(image.writers());
        image.outcomes().forEach(outcomes::add);
        producers = new ProducerNames(this, image.producers());
    }

    public synchronized Image image() {
        return new Image(
                List.copyOf(undecided.values()),
                unapplied(),
                new LinkedHashMap<>(writers),
                outcomes.all(),
                producers.image());
    }

    /** False, with nothing changed, if the premises of the decision with this number do not hold. */
    public synchronized boolean apply(TransactionChange change, long number, Predicate<TableId> isLive) {
        if (change instanceof TransactionChange.Begin begin) {
            return begin(begin, number);
        } else if (change instanceof TransactionChange.OfProducer ofProducer) {
            return producers.apply(ofProducer, number, isLive);
        } else if (change instanceof TransactionChange.Prepare prepare) {
            return prepare.tables().stream().allMatch(isLive) && prepare(prepare);
        } else if (change instanceof TransactionChange.Commit commit) {
            Optional<Transaction> found = undecided(commit.id()).filter(Transaction::prepared);
            found.flatMap(prepared ->
                            new DecidedCommit(number, commit.id().number(), prepared.tables()).narrowedTo(isLive))
                    .ifPresent(decided -> unapplied.put(decided.transaction(), decided));
            found.ifPresent(prepared -> end(prepared, Ending.COMMITTED, commit.nowMicros()));
            return found.isPresent();
        } else if (change instanceof TransactionChange.Abort abort) {
            Optional<Transaction> found = undecided(abort.id());
            found.ifPresent(transaction -> end(transaction, Ending.ABORTED, abort.nowMicros()));
            return found.isPresent();
        } else if (change instanceof TransactionChange.Expire expire) {
            overdue(expire.nowMicros()).forEach(each -> end(each, Ending.TIMED_OUT, expire.nowMicros()));
            outcomes.expire(expire.nowMicros());
        } else if (change instanceof TransactionChange.Applied applied) {
            stopWaitingFor(Set.copyOf(applied.tables())::contains, applied.through());
        }
        return true;
    }

    /** No commit up to this decision waits for these tables any longer. */
    public synchronized void stopWaitingFor(Predicate<TableId> tables, long through) {
        for (DecidedCommit commit : unapplied()) {
            if (commit.number() <= through) {
                commit.narrowedTo(tables.negate())
                        .ifPresentOrElse(
                                left -> unapplied.put(left.transaction(), left),
                                () -> unapplied.remove(commit.transaction()));
            }
        }
    }

    public synchronized Optional<Transaction> undecided(TransactionId id) {
        return Optional.ofNullable(undecided.get(id.number()))
                .filter(found -> found.id().equals(id));
    }

    public synchronized Optional<ProducerState> producer(String name) {
        return producers.find(name);
    }

    public synchronized Optional<Ending> endingOf(TransactionId id) {
        return outcomes.of(id);
    }

    /** In the order of the decisions. */
    public synchronized List<DecidedCommit> unapplied() {
        return List.copyOf(unapplied.values());
    }

    /** Whether the transaction with this number is open, prepared, or committed and not yet applied everywhere. */
    public synchronized boolean isUnfinished(long number) {
        return undecided.containsKey(number) || unapplied.containsKey(number);
    }

    /** Whether the table is owed rows, or would be after the commit of a prepared transaction. */
    public synchronized boolean promisesRowsTo(TableId table) {
        return undecided.values().stream().anyMatch(each -> each.tables().contains(table))
                || unapplied.values().stream().anyMatch(each -> each.tables().contains(table));
    }

    public synchronized List<TransactionId> prepared(String name) {
        return undecided.values().stream()
                .filter(each -> each.prepared() && each.name().equals(name))
                .map(Transaction::id)
                .toList();
    }

    public synchronized boolean isHeldByAnother(String name, UUID writer) {
        return !writers.getOrDefault(name, writer).equals(writer);
    }

    /** Whether {@link TransactionChange.Expire} has anything to do. */
    public synchronized boolean anyExpired(long nowMicros) {
        return outcomes.anyExpired(nowMicros) || !overdue(nowMicros).isEmpty();
    }

    private boolean begin(TransactionChange.Begin begin, long number) {
        String name = begin.name();
        List<Transaction> fenced = begin.writer().equals(writers.get(name))
                ? List.of()
                : undecided.values().stream()
                        .filter(each -> !each.prepared()
                                && each.name().equals(name)
                                && !each.writer().equals(begin.writer()))
                        .toList();
        if ((begin.resumes() && isHeldByAnother(name, begin.writer()))
                || undecided.size() + unapplied.size() - fenced.size() >= MAX_UNFINISHED) {
            return false;
        }
        fenced.forEach(each -> end(each, Ending.FENCED, begin.nowMicros()));
        writers.remove(name);
        writers.put(name, begin.writer());
        if (writers.size() > MAX_WRITERS) {
            writers.remove(writers.keySet().iterator().next());
        }
        TransactionId id = new TransactionId(number, begin.nonce());
        undecided.put(
                number,
                new Transaction(id, name, begin.writer(), false, List.of(), begin.nowMicros() + begin.timeoutMicros()));
        return true;
    }

    private boolean prepare(TransactionChange.Prepare prepare) {
        Optional<Transaction> found = undecided(prepare.id()).filter(transaction -> !transaction.prepared());
        long deadlineMicros = prepare.nowMicros() + TimeUnit.MICROSECONDS.convert(PREPARED_LIFETIME);
        found.ifPresent(open -> undecided.put(
                open.id().number(),
                new Transaction(open.id(), open.name(), open.writer(), true, prepare.tables(), deadlineMicros)));
        return found.isPresent();
    }

    private List<Transaction> overdue(long nowMicros) {
        return undecided.values().stream()
                .filter(each -> each.deadlineMicros() < nowMicros)
                .toList();
    }

    private void end(Transaction transaction, Ending ending, long nowMicros) {
        undecided.remove(transaction.id().number());
        outcomes.add(new Outcomes.Outcome(transaction.id(), transaction.name(), ending, nowMicros));
    }
}
