package dev.forebay.model.plan;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/** The owner's side of a read plan. */
public interface PlanService {
    PlanOutline plan(ReadRequest request);

    Statistics statistics(TableDefinition table, List<Filter> filters);

    /** False if the pin is lost. */
    boolean renew(TableDefinition table, String lease);

    /** Does nothing if the pin is lost. */
    void release(TableDefinition table, String lease);

    /** Gives {@code POSITION_EXPIRED} if what it asks for is no longer kept. */
    BatchStream fetch(TableDefinition table, Fetch fetch, Cancellation cancellation);
}
