package dev.forebay.tableserver;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.PlanOutline;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/** The read plans of one table server's tables. The calls that {@link PlanService} has too mean the same. */
public interface PlanAccess {
    PlanOutline plan(ReadRequest request);

    Statistics statistics(TableDefinition table, List<Filter> filters);

    boolean renew(TableDefinition table, String lease);

    void release(TableDefinition table, String lease);

    /** The pin of a lease, which stays the lease's. Throws {@code POSITION_EXPIRED} if it is lost. */
    PinnedTable leased(TableDefinition table, String lease);

    BatchStream fetch(TableDefinition table, Fetch.OfUnflushed unflushed);

    byte[] fetch(TableDefinition table, Fetch.OfBytes bytes);
}
