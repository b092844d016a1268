package dev.forebay.client.split;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/** What a reader of splits asks of the server. */
public interface OwnerReads {
    BatchStream fetch(TableDefinition table, Fetch fetch);

    Subscription subscribe(TableDefinition table, List<ShardRange> ranges, Selection selection);
}
