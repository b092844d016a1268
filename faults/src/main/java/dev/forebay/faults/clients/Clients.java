package dev.forebay.faults.clients;

import dev.forebay.client.ForebayClient;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Change;
import dev.forebay.faults.history.Contents;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.History;
import dev.forebay.faults.history.Outcome;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.Cluster;
import dev.forebay.faults.processes.NodeProcess;
import dev.forebay.faults.processes.Waiting;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client of each kind for each node, on a thread of its own, so that a stalled node holds up no other's. */
public final class Clients implements AutoCloseable {
    private static final Duration RETRY_LIMIT = Duration.ofSeconds(15);
    private static final List<String> SERVICES = List.of("flush", "compact", "cluster", "clean");

    /** @param pauseMillis the mean pause between two rounds */
    private record Kind(String name, int pauseMillis, Consumer<Session> round) {}

    private final Cluster cluster;
    private final History history;
    private final List<ForebayClient> connections = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable RuntimeException> crash = new AtomicReference<>();
    private volatile boolean stopping;

    public Clients(Cluster cluster, History history) {
        this.cluster = cluster;
        this.history = history;
        cluster.nodes().forEach(node -> connections.add(ForebayClient.connect(node.url(), RETRY_LIMIT)));
    }

    /** Creates the tables first. */
    public void start(long seed) {
        for (Table table : Table.values()) {
            cluster.execute(
                    "CREATE TABLE IF NOT EXISTS %s (k BIGINT%s, v BIGINT) WITH ('shards' = '%d', 'flush.interval' = '3s')"
                            .formatted(table, table.isKeyed() ? " PRIMARY KEY" : "", Table.SHARDS));
        }
        Random seeds = new Random(seed);
        Entries entries = new Entries();
        for (NodeProcess node : cluster.nodes()) {
            for (Kind kind : kinds()) {
                String name = kind.name() + "@" + node;
                Session session = new Session(
                        cluster.nodes(),
                        node,
                        connections,
                        new Recorder(history, name),
                        entries,
                        new Random(seeds.nextLong()));
                threads.add(Waiting.inBackground(name, () -> repeat(kind, session)));
            }
        }
    }

    /**
     * Waits until every table has acknowledged a write that began after this call. That leaves out the copies, so that the
     * next fault can find their group still rebalancing.
     */
    public void awaitProgress() {
        long since = history.now();
        EnumSet.complementOf(EnumSet.of(Table.COPIES)).forEach(table -> awaitWrite(table, since));
    }

    /** Waits until every client, at every node, has succeeded in something that began after this call. */
    public void awaitEveryKind() {
        long since = history.now();
        awaitWrite(Table.COPIES, since);
        for (Thread thread : threads) {
            Waiting.until(
                    thread.getName() + " to succeed again",
                    () -> !thread.isAlive()
                            || history.since(since).stream()
                                    .anyMatch(operation -> operation.outcome() == Outcome.SUCCEEDED
                                            && operation.client().equals(thread.getName())));
        }
    }

    /** Lets each client end its round, so that every write that was sent is in the history. */
    public void stop() {
        stopping = true;
        threads.forEach(thread -> Waiting.until(thread.getName() + " to get its answer", () -> !thread.isAlive()));
        RuntimeException crashed = crash.get();
        if (crashed != null) {
            throw new IllegalStateException("A client ended with " + crashed, crashed);
        }
    }

    /** Reads both views at the first node. What the others hold goes into the history as reads. */
    public Contents readContents() {
        List<Entry> snapshot = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        for (Table table : Table.values()) {
            String query =
                    "SELECT %s FROM \"%s$changes\"".formatted(String.join(", ", Subscriber.COLUMNS.columns()), table);
            changes.addAll(Subscriber.changesIn(
                    table,
                    Waiting.forAnswer(
                            query, () -> connections.get(0).query(query).toList())));
            for (NodeProcess node : cluster.nodes()) {
                long start = history.now();
                Action.Read all = Waiting.forAnswer(
                        "the rows of " + table, () -> Reads.range(node.http(Waiting.LIMIT), table, 0, Long.MAX_VALUE));
                if (node.index() == 0) {
                    snapshot.addAll(all.rows());
                } else {
                    history.add("last-query@" + node, start, Outcome.SUCCEEDED, all, "");
                }
            }
        }
        return new Contents(
                snapshot,
                changes,
                Waiting.forAnswer(
                        "the copiers' offsets",
                        () -> connections.get(0).groups().offsets(Copier.GROUP, Table.EVENTS.toString())));
    }

    @Override
    public void close() {
        stopping = true;
        for (ForebayClient connection : connections) {
            try {
                connection.close();
            } catch (ForebayException recorded) {
                // A writer that is still open has put its failure into the history.
            }
        }
    }

    private void awaitWrite(Table table, long since) {
        Waiting.until("a write to " + table, () -> {
            cluster.checkAlive();
            return history.since(since).stream()
                    .anyMatch(operation -> operation.outcome() == Outcome.SUCCEEDED
                            && operation.action() instanceof Action.Write write
                            && write.entries().stream().anyMatch(entry -> entry.table() == table));
        });
    }

    private static List<Kind> kinds() {
        return List.of(
                new Kind("http", 150, Writes::overHttp),
                new Kind("idempotent", 150, Writes::underIdempotencyKey),
                new Kind("sql", 600, Writes::bySql),
                new Kind("stream", 150, Writes::byStreaming),
                new Kind("transaction", 300, Transfers::make),
                new Kind("get", 300, Reads::byKey),
                new Kind("query", 800, Reads::byQuery),
                new Kind("ledger", 1200, Reads::ofLedger),
                new Kind("subscriber", 150, new Subscriber()::follow),
                new Kind("kafka-write", 300, KafkaWrites::idempotently),
                new Kind("kafka-ledger", 300, KafkaWrites::transfer),
                new Kind("kafka-read", 500, KafkaReader::follow),
                new Kind("copier", 300, new Copier()::live),
                new Kind("service", 4000, Clients::callService));
    }

    private static void callService(Session session) {
        Table table = session.anyOf(List.of(Table.values()));
        // A purge makes a checkpoint and cuts the log. It changes no answer where nothing is ever deleted.
        String service = table == Table.CREDITS ? "purge" : session.anyOf(SERVICES);
        String call = "CALL %s('%s')".formatted(service, table);
        session.recorder()
                .attempt(new Action.Other(call), () -> session.patientHttp().sql(call));
    }

    private void repeat(Kind kind, Session session) {
        try {
            while (!stopping) {
                kind.round().accept(session);
                for (int left = session.random().nextInt(2 * kind.pauseMillis()); left > 0 && !stopping; left -= 100) {
                    Waiting.pause(Math.min(left, 100));
                }
            }
        } catch (RuntimeException failure) {
            crash.set(failure);
        }
    }
}
