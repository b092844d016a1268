package dev.forebay.presto;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.TableNotFoundException;
import dev.forebay.client.ForebayClient;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.Lease;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one query has seen and pinned, on the coordinator. It keeps to the first definition that it got of each table, and
 * reads a table at one position however often it names it.
 */
final class QueryReads implements AutoCloseable {
    private final ForebayClient client;
    private final SessionTimes times;
    private final Map<TableName, Optional<TableDefinition>> definitions = new ConcurrentHashMap<>();
    private final Map<ReadRequest, Statistics> estimates = new ConcurrentHashMap<>();

    /** Its lock makes the query's plans one at a time, without holding up {@link #close}. */
    private final Map<TableName, Position> cuts = new HashMap<>();

    private final List<Lease> leases = new ArrayList<>();
    private boolean closed;

    QueryReads(ForebayClient client, SessionTimes times) {
        this.client = client;
        this.times = times;
    }

    Optional<TableDefinition> find(TableName name) {
        return definitions.computeIfAbsent(name, unknown -> Failures.translated(() -> client.findTable(name.toSql())));
    }

    /** All the columns and rows of a view. */
    ReadRequest whole(TableRef view) {
        TableDefinition table = find(view.name()).orElseThrow(() -> new TableNotFoundException(view.prestoName()));
        if (view.changes()) {
            return ReadRequest.changes(table, Start.Named.EARLIEST, Start.Named.LATEST);
        }
        return view.past().map(ReadRequest.snapshot(table)::at).orElseGet(() -> ReadRequest.snapshot(table));
    }

    PushedFilters filters(TableRef view, TupleDomain<ColumnHandle> constraint) {
        return PushedFilters.of(constraint, whole(view), times);
    }

    /** Counts only the filters that Presto no longer has, so that it does not discount the others twice. */
    Statistics estimate(TableRef view, TupleDomain<ColumnHandle> constraint) {
        List<Filter> enforced =
                view.changes() ? List.of() : filters(view, constraint).exact();
        return estimates.computeIfAbsent(whole(view).where(enforced), request -> {
            TableDefinition table = request.table();
            Statistics snapshot = client.plans().statistics(table, enforced);
            if (!view.changes()) {
                return snapshot;
            }
            long first = client.plans().position(table, Start.Named.EARLIEST).total();
            long changes = client.plans().position(table, Start.Named.LATEST).total() - first;
            return new Statistics(changes, changes * (snapshot.bytes() / Math.max(1, snapshot.rows())));
        });
    }

    /** Pins the table until this is closed. */
    List<Split> plan(Scan scan) {
        if (scan.constraint().isNone()) {
            return List.of();
        }
        TableRef view = scan.table();
        ReadRequest request = whole(view)
                .select(scan.columns())
                .where(filters(view, scan.constraint()).all())
                .withSplitBytes(ScanSplit.FULL_BYTES)
                .unordered();
        ReadPlan plan = view.past().isPresent() ? pin(request) : pinAtCut(view, request);
        return request.filters().isEmpty() ? enoughFor(scan.limit(), plan.splits()) : plan.splits();
    }

    @Override
    public void close() {
        List<Lease> held;
        synchronized (this) {
            closed = true;
            held = List.copyOf(leases);
            leases.clear();
        }
        held.forEach(client.plans()::release);
    }

    private ReadPlan pinAtCut(TableRef view, ReadRequest request) {
        synchronized (cuts) {
            Position cut = cuts.get(view.name());
            if (cut == null) {
                ReadPlan first = pin(request);
                cuts.put(view.name(), first.position());
                return first;
            }
            return pin(request.at(
                    view.changes()
                            ? new ReadRequest.Changes(Start.Named.EARLIEST, new Start.At(cut))
                            : new ReadRequest.AtPosition(cut)));
        }
    }

    private ReadPlan pin(ReadRequest request) {
        ReadPlan plan = client.plans().plan(request);
        synchronized (this) {
            if (!closed) {
                leases.add(plan.lease());
                client.plans().keepAlive(plan.lease());
                return plan;
            }
        }
        client.plans().release(plan.lease());
        throw ForebayMetadata.ended();
    }

    /** Only a plain split's count of rows is exact. If those cannot fill the limit, every split is needed. */
    private static List<Split> enoughFor(long limit, List<Split> splits) {
        List<Split> chosen = new ArrayList<>();
        long rows = 0;
        for (Split split : splits) {
            if (split.kind() == Split.Kind.PLAIN) {
                chosen.add(split);
                rows += split.base().orElseThrow().rows();
                if (rows >= limit) {
                    return chosen;
                }
            }
        }
        return splits;
    }
}
