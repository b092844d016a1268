package dev.forebay.sql.query;

import dev.forebay.lake.DataFile;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.Metric;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.DuckDatabase;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.duckdb.SharedRows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Lets the queries that wait to sum up one keyed table share the merge of its changes, which is most of their work. The
 * first to get a turn takes the others along, and only then pins the table. So each of them sees every write that was
 * acknowledged before it was asked.
 */
public final class SharedMerges {
    /** To store the rows costs about as much as one more merge. */
    private static final int LEAST_QUERIES = 3;

    /** With less than one change in so many rows, a query alone is hardly slower than a plain scan. */
    private static final int MOST_ROWS_PER_CHANGE = 100;

    private static final int LEAST_CHANGES = 10_000;
    private static final int TEXT_BYTES = 24;

    private final DuckDatabase database;
    private final TableSources sources;
    private final BufferAllocator allocator;
    private final long mostBytes;
    private final LongAdder served = new LongAdder();

    /** Guarded by this. */
    private final Map<Subject, Set<Place>> waiting = new HashMap<>();

    /** @param filters on key and partition columns, the only ones that make a merge smaller */
    private record Subject(TableView view, List<Filter> filters) {}

    /** @param rows empty if each query is to merge for itself */
    private record Round(CompletableFuture<Optional<SharedRows>> rows, AtomicInteger members) {}

    /** @param mostBytes that the rows of one merge may be expected to take */
    public SharedMerges(DuckDatabase database, TableSources sources, BufferAllocator allocator, long mostBytes) {
        this.database = database;
        this.sources = sources;
        this.allocator = allocator;
        this.mostBytes = mostBytes;
    }

    /** Call it before the query waits for its turn. */
    public synchronized Optional<Place> enter(PlannedQuery query) {
        return subjectOf(query).map(subject -> {
            Place place = new Place(subject, query.inputs().get(0).columns());
            waiting.computeIfAbsent(subject, none -> new HashSet<>()).add(place);
            return place;
        });
    }

    public Metric metric() {
        return new Metric(
                "forebay_queries_shared_total",
                "Queries that shared a table's merge with others.",
                Map.of(),
                served.doubleValue());
    }

    private static Optional<Subject> subjectOf(PlannedQuery query) {
        if (!query.shape().aggregates()
                || query.inputs().size() != 1
                || !(query.inputs().get(0).relation() instanceof TableView view)) {
            return Optional.empty();
        }
        TableDefinition table = view.table();
        List<Filter> filters = query.inputs().get(0).filters();
        if (!view.equals(TableView.snapshot(table))
                || !table.isKeyed()
                || table.home() != null
                || mayUseIndex(table, filters)) {
            return Optional.empty();
        }
        return Optional.of(new Subject(
                view,
                filters.stream()
                        .filter(filter -> table.mergeKey().contains(table.column(filter.column())))
                        .toList()));
    }

    private static boolean mayUseIndex(TableDefinition table, List<Filter> filters) {
        return table.options().indexes().stream()
                .anyMatch(index -> filters.stream()
                        .anyMatch(filter -> table.column(filter.column()).equals(table.column(index.column()))));
    }

    private Optional<SharedRows> merge(Subject subject, List<Column> columns, Run run) {
        Input input = new Input("merged", subject.view(), columns, subject.filters(), true);
        try (Cut cut = new Cut(sources, List.of(input));
                Resources scans = new Resources();
                Session session = database.connect(run)) {
            if (!(cut.of(subject.view()) instanceof TableSource.Local table) || !isWorthIt(table, input)) {
                return Optional.empty();
            }
            new InputView(input, session, allocator).create(subject.view(), table, scans, run);
            String names =
                    columns.stream().map(column -> Names.quote(column.name())).collect(Collectors.joining(", "));
            return Optional.of(session.share("SELECT %s FROM merged".formatted(columns.isEmpty() ? "true" : names)));
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.LIMIT_EXCEEDED && failure.code() != ErrorCode.DISK_FULL) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    private boolean isWorthIt(TableSource.Local table, Input input) {
        TableSource.Pruning kept = table.pruning(input.filters());
        double share =
                (double) kept.lake().filesRead() / Math.max(1, kept.lake().files());
        double changes = kept.fresh().rowsRead();
        double rows = changes;
        for (DataFile file : table.pinned().lake().files()) {
            rows += share * file.rows();
            changes += file.isLog() ? share * file.rows() : 0;
        }
        int rowBytes = Layout.of(ArrowSchemas.of(input.columns())).stream()
                .mapToInt(
                        layout -> layout.kind().widthBytes() > 0 ? layout.kind().widthBytes() : TEXT_BYTES)
                .sum();
        return changes >= Math.max(LEAST_CHANGES, rows / MOST_ROWS_PER_CHANGE) && rows * rowBytes <= mostBytes;
    }

    /** One query's, from before its wait until it has started. */
    public final class Place implements AutoCloseable {
        private final Subject subject;
        private final List<Column> columns;

        /** Guarded by the outer object. */
        private @Nullable Round round;

        private Place(Subject subject, List<Column> columns) {
            this.subject = subject;
            this.columns = columns;
        }

        /** The table's rows, valid until this is closed, if the query shares them. Call it once it has its turn. */
        public Optional<SharedRows> rows(Run run) {
            Optional<List<Column>> led;
            Round joined;
            synchronized (SharedMerges.this) {
                led = round == null ? takeOthersAlong() : Optional.empty();
                joined = round;
            }
            if (joined == null) {
                return Optional.empty();
            }
            if (led.isPresent()) {
                try {
                    joined.rows().complete(merge(subject, led.get(), run));
                } finally {
                    // If the merge failed or was cancelled, the others must not wait for it.
                    joined.rows().complete(Optional.empty());
                }
            }
            Optional<SharedRows> rows = run.await(joined.rows());
            rows.ifPresent(shared -> served.increment());
            return rows;
        }

        @Override
        public void close() {
            Round joined;
            synchronized (SharedMerges.this) {
                leave();
                joined = round;
            }
            // The leader is a member until its merge has ended.
            if (joined != null && joined.members().decrementAndGet() == 0) {
                joined.rows().join().ifPresent(SharedRows::close);
            }
        }

        /** Gives the columns that they all need, unless they are too few. */
        private Optional<List<Column>> takeOthersAlong() {
            Set<Place> all = waiting.getOrDefault(subject, Set.of());
            if (all.size() < LEAST_QUERIES) {
                leave();
                return Optional.empty();
            }
            waiting.remove(subject);
            Round begun = new Round(new CompletableFuture<>(), new AtomicInteger(all.size()));
            all.forEach(place -> place.round = begun);
            return Optional.of(all.stream()
                    .flatMap(place -> place.columns.stream())
                    .distinct()
                    .toList());
        }

        private void leave() {
            waiting.computeIfPresent(
                    subject, (same, places) -> places.remove(this) && places.isEmpty() ? null : places);
        }
    }
}
