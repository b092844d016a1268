package dev.forebay.bench.table;

import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.process.FlussProcess;
import dev.forebay.bench.process.Launched;
import dev.forebay.bench.rows.Digest;
import dev.forebay.bench.rows.StandardRows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.lookup.LookupResult;
import org.apache.fluss.client.lookup.Lookuper;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.scanner.Scan;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.client.table.scanner.log.ScanRecords;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.TableWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.jspecify.annotations.Nullable;

/** A table on stock Fluss, through its Java client. It syncs nothing, and has no lake. */
public final class FlussTable implements LiveTable {
    private static final TablePath PATH = TablePath.of("fluss", "measured");
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration ONE_POLL = Duration.ofMillis(1);
    private static final List<Integer> BUCKETS =
            IntStream.range(0, StandardRows.BUCKETS).boxed().toList();
    private static final int KEYS_PER_ROUND = 4096;
    /** By default a fetch of the buckets that are exhausted holds the others up for half a second. */
    private static final Map<String, String> FOR_THROUGHPUT = Map.of(
            "client.scanner.log.fetch.wait-max-time", "1ms",
            "client.scanner.log.fetch.max-bytes-for-bucket", "4mb",
            "client.scanner.log.max-poll-records", "10000",
            "client.lookup.max-batch-size", "1024",
            "client.lookup.batch-timeout", "1ms");

    private static final Map<String, String> FOR_LATENCY =
            Map.of("client.writer.batch-timeout", "1ms", "client.scanner.log.fetch.wait-max-time", "1ms");

    private final StandardRows rows;
    private final FlussProcess servers;
    private final Connection connection;
    private final Table table;
    private final TableWriter bulk;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private @Nullable Lookuper lookuper;

    private FlussTable(Settings settings, Path folder, StandardRows rows, Schema schema, Map<String, String> properties)
            throws IOException, InterruptedException {
        this.rows = rows;
        servers = new FlussProcess(settings, folder);
        connection = create(TableDescriptor.builder()
                .schema(schema)
                .distributedBy(StandardRows.BUCKETS)
                .properties(properties)
                .build());
        table = connection.getTable(PATH);
        bulk = writerOf(table);
    }

    /** @param image {@code FULL}, or {@code WAL}, with which a write reads no old row */
    public static Opener<FlussTable> keyed(String image) {
        return (settings, folder) -> new FlussTable(
                settings,
                folder,
                new StandardRows(settings.keys()),
                FlussRows.columns().primaryKey("id").build(),
                Map.of("table.changelog.image", image, "table.log.format", "COMPACTED"));
    }

    public static Opener<FlussTable> appending() {
        return (settings, folder) -> new FlussTable(
                settings,
                folder,
                StandardRows.DISTINCT,
                FlussRows.columns().build(),
                Map.of("table.log.arrow.compression.type", "NONE"));
    }

    @Override
    public StandardRows rows() {
        return rows;
    }

    @Override
    public Launched launched() {
        return servers;
    }

    @Override
    public void send(long first, int count) {
        send(first, count, rows::id);
    }

    /** With the key that {@code ids} gives for each row's number. */
    public void send(long first, int count, LongUnaryOperator ids) {
        BiConsumer<Object, @Nullable Throwable> noteFailure = (stored, failed) -> {
            if (failed != null) {
                failure.set(failed);
            }
        };
        for (long n = first; n < first + count; n++) {
            var unused = write(bulk, FlussRows.of(ids.applyAsLong(n), n)).whenComplete(noteFailure);
        }
    }

    @Override
    public void finish() {
        bulk.flush();
        if (failure.get() != null) {
            throw new IllegalStateException("A row was not stored", failure.get());
        }
    }

    /** Its client cannot scan a keyed table that has no snapshot yet, so every key is looked up. */
    @Override
    public Digest contents() {
        if (bulk instanceof AppendWriter) {
            return sumOver(table.newScan(), FlussRows::hash);
        }
        Digest digest = Digest.EMPTY;
        for (long first = 0; first < rows.keys(); first += KEYS_PER_ROUND) {
            digest = digest.plus(Digest.of(
                    lookUp(LongStream.range(first, Math.min(first + KEYS_PER_ROUND, rows.keys()))
                                    .toArray())
                            .stream()
                            .flatMap(found -> found.join().getRowList().stream())
                            .mapToLong(FlussRows::hash)));
        }
        return digest;
    }

    /** Has all the keys in flight at once, and gives the sum of their rows' versions. */
    public long sumOfVersions(long[] keys) {
        return lookUp(keys).stream()
                .mapToLong(found -> found.join().getSingletonRow().getLong(1))
                .sum();
    }

    @Override
    public Digest sumOfQuantities() {
        // Only the Arrow format, which the keyed tables do not have, can be read by column.
        return bulk instanceof AppendWriter
                ? sumOver(table.newScan().project(List.of("quantity")), row -> row.getInt(0))
                : sumOver(table.newScan(), row -> row.getInt(2));
    }

    @Override
    public Sender connect() {
        Connection own = connect(FOR_LATENCY);
        TableWriter writer = writerOf(own.getTable(PATH));
        return new Sender() {
            @Override
            public CompletableFuture<?> send(long n) {
                return write(writer, FlussRows.of(rows.id(n), n));
            }

            @Override
            public void close() {
                writer.flush();
                closeClient(own);
            }
        };
    }

    @Override
    public Tail tail() {
        Connection own = connect(FOR_LATENCY);
        LogScanner scanner = fromStart(own.getTable(PATH).newScan());
        return new Tail() {
            @Override
            public boolean poll(Duration time, Arrivals arrivals) {
                ScanRecords records = next(scanner, time);
                long arrivedAt = System.nanoTime();
                records.forEach(
                        record -> arrivals.add(arrivedAt, record.getRow().getLong(1), FlussRows.hash(record.getRow())));
                return !records.isEmpty();
            }

            @Override
            public void close() {
                closeClient(scanner);
                closeClient(own);
            }
        };
    }

    @Override
    public void close() {
        try (servers) {
            closeClient(connection);
        }
    }

    /** The servers listen before they have found each other, and refuse until then. */
    private Connection create(TableDescriptor descriptor) throws InterruptedException {
        for (long began = System.nanoTime(); ; Thread.sleep(20)) {
            Connection attempt = null;
            try {
                attempt = connect(FOR_THROUGHPUT);
                attempt.getAdmin().createTable(PATH, descriptor, true).join();
                return attempt;
            } catch (RuntimeException notReady) {
                if (attempt != null) {
                    closeClient(attempt);
                }
                if (System.nanoTime() - began > PATIENCE.toNanos()) {
                    servers.close();
                    throw notReady;
                }
            }
        }
    }

    private Connection connect(Map<String, String> tuning) {
        Configuration configuration = Configuration.fromMap(tuning);
        configuration.setString("bootstrap.servers", servers.bootstrap());
        return ConnectionFactory.createConnection(configuration);
    }

    private List<CompletableFuture<LookupResult>> lookUp(long[] keys) {
        if (lookuper == null) {
            lookuper = table.newLookup().createLookuper();
        }
        return Arrays.stream(keys)
                .mapToObj(key -> GenericRow.of(key))
                .map(lookuper::lookup)
                .toList();
    }

    private Digest sumOver(Scan scan, ToLongFunction<InternalRow> term) {
        long stored =
                connection
                        .getAdmin()
                        .listOffsets(PATH, BUCKETS, new OffsetSpec.LatestSpec())
                        .all()
                        .join()
                        .values()
                        .stream()
                        .mapToLong(Long::longValue)
                        .sum();
        long count = 0;
        long sum = 0;
        try (LogScanner scanner = fromStart(scan)) {
            for (long before = -1; count < stored && count > before; ) {
                before = count;
                for (ScanRecord record : next(scanner, PATIENCE)) {
                    count++;
                    sum += term.applyAsLong(record.getRow());
                }
            }
        } catch (Exception failed) {
            throw new IllegalStateException("Fluss could not be read", failed);
        }
        return new Digest(count, sum);
    }

    /** After a fetch that found nothing, a poll sends no other and sleeps until its end. So each poll is short. */
    private static ScanRecords next(LogScanner scanner, Duration patience) {
        long began = System.nanoTime();
        ScanRecords records;
        do {
            records = scanner.poll(ONE_POLL);
        } while (records.isEmpty() && System.nanoTime() - began < patience.toNanos());
        return records;
    }

    private static LogScanner fromStart(Scan scan) {
        LogScanner scanner = scan.createLogScanner();
        BUCKETS.forEach(scanner::subscribeFromBeginning);
        return scanner;
    }

    private static TableWriter writerOf(Table table) {
        return table.getTableInfo().hasPrimaryKey()
                ? table.newUpsert().createWriter()
                : table.newAppend().createWriter();
    }

    private static CompletableFuture<?> write(TableWriter writer, InternalRow row) {
        return writer instanceof UpsertWriter keyed ? keyed.upsert(row) : ((AppendWriter) writer).append(row);
    }

    /** A connection's close waits 10 s for its threads, which must not count against Fluss's start. */
    private static void closeClient(AutoCloseable client) {
        new Thread(new FutureTask<>(() -> {
                    client.close();
                    return true;
                }))
                .start();
    }
}
