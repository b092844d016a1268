package dev.forebay.flink.lookup;

import static java.util.Objects.requireNonNull;

import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.PartialCachingAsyncLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * An asynchronous look-up. The keys that arrive while scans are under way share the next one, so a busy join pays for
 * few scans and a quiet one waits for none. Flink bounds the keys in flight.
 */
public final class BatchedLookup extends AsyncLookupFunction {
    private static final long serialVersionUID = 1L;
    private static final int CONCURRENT_SCANS = 2;
    private static final int MOST_KEYS_PER_SCAN = 2048;
    private static final Duration RETRY_LIMIT = Duration.ofMinutes(2);
    private static final long RETRY_PAUSE_MILLIS = 100;

    private final TableLink table;
    private final RowType rowType;
    private final int[] keyFields;
    private transient @Nullable Running running;

    private record Request(KeyScan.Key key, CompletableFuture<Collection<RowData>> answer) {}

    private record Running(KeyScan scan, BlockingQueue<Request> waiting, ExecutorService threads) {}

    private BatchedLookup(TableLink table, RowType rowType, int[] keyFields) {
        this.table = table;
        this.rowType = rowType;
        this.keyFields = keyFields;
    }

    /** With the cache that the options ask for. */
    public static LookupTableSource.LookupRuntimeProvider provider(
            TableLink table, RowType rowType, int[][] keys, ReadableConfig options) {
        int[] keyFields = Arrays.stream(keys).mapToInt(path -> path[0]).toArray();
        for (int field : keyFields) {
            Column column = table.column(rowType.getFieldNames().get(field));
            if (column.type().isNested()) {
                throw unsupported("A look-up by column '%s' of type %s".formatted(column.name(), column.type()));
            }
        }
        if (table.isChanges()) {
            throw unsupported("A look-up in the incremental view " + table.name());
        }
        if (options.getOptional(ConnectorOptions.SCAN_AT).isPresent()) {
            throw unsupported("A look-up in a table of the past");
        }
        BatchedLookup lookup = new BatchedLookup(table, rowType, keyFields);
        return switch (options.get(LookupOptions.CACHE_TYPE)) {
            case NONE -> AsyncLookupFunctionProvider.of(lookup);
            case PARTIAL -> PartialCachingAsyncLookupProvider.of(lookup, DefaultLookupCache.fromConfig(options));
            case FULL -> throw unsupported("'lookup.cache' = 'FULL'");
        };
    }

    @Override
    public void open(FunctionContext context) {
        Running started = new Running(
                new KeyScan(table, rowType, keyFields),
                new LinkedBlockingQueue<>(),
                Executors.newFixedThreadPool(CONCURRENT_SCANS, new ExecutorThreadFactory("forebay-lookup")));
        for (int i = 0; i < CONCURRENT_SCANS; i++) {
            started.threads().execute(() -> serve(started));
        }
        running = started;
    }

    @Override
    public CompletableFuture<Collection<RowData>> asyncLookup(RowData keyRow) {
        Running open = requireNonNull(running, "The look-up is not open");
        CompletableFuture<Collection<RowData>> answer = new CompletableFuture<>();
        open.scan()
                .keyOf((GenericRowData) keyRow)
                .ifPresentOrElse(key -> open.waiting().add(new Request(key, answer)), () -> answer.complete(List.of()));
        return answer;
    }

    @Override
    public void close() throws InterruptedException {
        if (running != null) {
            try (KeyScan unused = running.scan()) {
                running.threads().shutdownNow();
                running.threads().awaitTermination(10, TimeUnit.SECONDS);
            }
        }
    }

    private static void serve(Running running) {
        while (!Thread.currentThread().isInterrupted()) {
            List<Request> requests = new ArrayList<>();
            try {
                requests.add(running.waiting().take());
                running.waiting().drainTo(requests, MOST_KEYS_PER_SCAN - 1);
                Map<String, List<RowData>> found =
                        find(running.scan(), requests.stream().map(Request::key).toList());
                requests.forEach(request ->
                        request.answer().complete(found.get(request.key().text())));
            } catch (InterruptedException closed) {
                return;
            } catch (RuntimeException failure) {
                requests.forEach(request -> request.answer().completeExceptionally(failure));
            }
        }
    }

    private static Map<String, List<RowData>> find(KeyScan scan, List<KeyScan.Key> keys) throws InterruptedException {
        long began = System.nanoTime();
        while (true) {
            try {
                return scan.find(keys);
            } catch (ForebayException failure) {
                if (!failure.isRetriable() || System.nanoTime() - began > RETRY_LIMIT.toNanos()) {
                    throw failure;
                }
            }
            Thread.sleep(RETRY_PAUSE_MILLIS);
        }
    }

    private static ForebayException unsupported(String what) {
        return new ForebayException(ErrorCode.UNSUPPORTED, what + " is not supported");
    }
}
