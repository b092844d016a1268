package dev.forebay.sql.scan;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.PlanOutline;
import dev.forebay.model.plan.PlanService;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.query.ListedRows;
import dev.forebay.sql.query.Moment;
import dev.forebay.sql.query.TableSources;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.PlanAccess;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Read plans of the tables that this node owns. The table server does all but the decoding of foreign rows. */
public final class PlannedReads implements PlanService {
    private final TableSources sources;
    private final Scanner scanner;
    private final BufferAllocator allocator;

    /** Runs a scan in the engine. */
    public interface Scanner {
        BatchStream scan(SnapshotQuery query, Cancellation cancellation);
    }

    public PlannedReads(TableSources sources, Scanner scanner, BufferAllocator allocator) {
        this.sources = sources;
        this.scanner = scanner;
        this.allocator = allocator;
    }

    @Override
    public PlanOutline plan(ReadRequest request) {
        return plansOf(request.table()).plan(request);
    }

    @Override
    public Statistics statistics(TableDefinition table, List<Filter> filters) {
        return plansOf(table).statistics(table, filters);
    }

    @Override
    public boolean renew(TableDefinition table, String lease) {
        return plansOf(table).renew(table, lease);
    }

    @Override
    public void release(TableDefinition table, String lease) {
        plansOf(table).release(table, lease);
    }

    @Override
    public BatchStream fetch(TableDefinition table, Fetch fetch, Cancellation cancellation) {
        PlanAccess plans = plansOf(table);
        if (fetch instanceof Fetch.OfUnflushed unflushed) {
            return plans.fetch(table, unflushed);
        }
        if (fetch instanceof Fetch.OfBytes bytes) {
            return new ListedRows(
                    List.of(new ResultColumn("bytes", ColumnType.Scalar.BLOB)),
                    List.of(List.of((Object) plans.fetch(table, bytes))),
                    allocator);
        }
        Fetch.OfForeign foreign = (Fetch.OfForeign) fetch;
        PinnedTable pinned = plans.leased(table, foreign.lease());
        Moment moment = foreign.group().equals(Sources.Foreign.WHOLE_TABLE)
                ? new Moment.Pinned(pinned)
                : new Moment.ForeignRows(pinned, foreign.group());
        SnapshotQuery query =
                SnapshotQuery.ofRows(pinned.definition(), new Selection(foreign.columns(), foreign.filters()));
        return scanner.scan(query.at(moment, foreign.ordered()), cancellation);
    }

    private PlanAccess plansOf(TableDefinition table) {
        return sources.serverOf(table).plans();
    }
}
