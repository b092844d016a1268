package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Writers who put each amount into two append tables with opposite signs, and a reader who checks the total. */
final class Ledger implements AutoCloseable {
    static final String COLUMNS = "(entry BIGINT, amount BIGINT) WITH ('shards' = '2', 'flush.interval' = '1s')";
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Node node;
    private final List<TableDefinition> tables;
    private final String both;
    private final BufferAllocator allocator = Allocators.root();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<Void>> work = new ArrayList<>();
    private final AtomicLong entries = new AtomicLong();
    private final AtomicLong committed = new AtomicLong();
    private final AtomicLong reads = new AtomicLong();
    private volatile boolean running = true;

    Ledger(Node node, TableDefinition debits, TableDefinition credits) {
        this.node = node;
        tables = List.of(debits, credits);
        both = "(SELECT * FROM %s UNION ALL SELECT * FROM %s)".formatted(debits.name(), credits.name());
        for (int seed = 0; seed < 2; seed++) {
            Random random = new Random(seed);
            UUID writer = UUID.randomUUID();
            loop(() -> transfer(writer, random));
        }
        loop(this::audit);
    }

    /** Until some more transactions have committed, and the total was read again. */
    void awaitProgress() {
        long commitsBefore = committed.get();
        long readsBefore = reads.get();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> work.stream().anyMatch(Future::isDone)
                        || (committed.get() > commitsBefore + 3 && reads.get() > readsBefore + 1));
        work.stream().filter(Future::isDone).forEach(CompletableFuture::join);
    }

    /** Checks that the tables hold each committed entry once, and no other. */
    @Override
    public void close() {
        running = false;
        threads.shutdown();
        work.forEach(CompletableFuture::join);
        assertThat(query("SELECT count(*), count(DISTINCT entry), min(entry) > 0 FROM " + both))
                .isEqualTo(row(2 * committed.get(), committed.get(), true));
        allocator.close();
    }

    private void loop(Runnable step) {
        work.add(CompletableFuture.runAsync(
                () -> {
                    while (running) {
                        step.run();
                    }
                },
                threads));
    }

    private void transfer(UUID writer, Random random) {
        boolean commits = random.nextInt(5) > 0;
        long entry = entries.incrementAndGet() * (commits ? 1 : -1);
        long amount = random.nextInt(1, 1000);
        TransactionId id = patiently(
                () -> node.transactions().begin(writer.toString(), writer, false, TransactionService.DEFAULT_TIMEOUT));
        for (int side = 0; side < 2; side++) {
            TableDefinition table = tables.get(side);
            List<Change> rows = List.of(Change.upsert(entry, side == 0 ? -amount : amount));
            try (VectorSchemaRoot batch = SimulatedNode.batchOf(table, rows, allocator)) {
                insist(() -> node.transactions().write(id, table, batch, 0));
            }
        }
        insist(() -> node.transactions()
                .prepare(id, Map.of(tables.get(0).id(), 1, tables.get(1).id(), 1)));
        if (commits) {
            insist(() -> node.transactions().commit(id));
            committed.incrementAndGet();
        } else {
            insist(() -> node.transactions().abort(id));
        }
    }

    private void audit() {
        long acknowledged = committed.get();
        List<Object> found = query("SELECT CAST(coalesce(sum(amount), 0) AS BIGINT), count(*) FROM " + both);
        assertThat(found.get(0)).isEqualTo(0L);
        assertThat((Long) found.get(1)).isGreaterThanOrEqualTo(2 * acknowledged);
        reads.incrementAndGet();
    }

    private List<Object> query(String sql) {
        return patiently(() -> SimulatedNode.rowsOf(node.statements().execute(sql, new Cancellation())))
                .get(0);
    }

    /** Repeats a step for as long as its failure says to try again. */
    static void insist(Runnable step) {
        patiently(() -> {
            step.run();
            return true;
        });
    }

    static <T> T patiently(Callable<T> step) {
        return await().atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .dontCatchUncaughtExceptions()
                .ignoreExceptionsMatching(
                        failure -> ForebayException.from(failure).isRetriable())
                .until(step, Objects::nonNull);
    }
}
