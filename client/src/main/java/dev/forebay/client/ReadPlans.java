package dev.forebay.client;

import dev.forebay.client.split.FileAccess;
import dev.forebay.client.split.Overlay;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Lease;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/**
 * How an engine reads tables in parallel: one process plans, and any others read the splits. For any number of threads.
 * Batches are in the form of {@code ArrowSchemas.of} the wanted columns. A pin is lost when its lease runs out or the
 * table's owner changes. Its splits can still be read while the table's retentions keep their files and changes, unless
 * the owner must decode them. Otherwise a read ends in {@code POSITION_EXPIRED}; none ever gives other rows.
 */
public interface ReadPlans {
    /** Pins the table and divides the read. The caller releases the lease, or lets it run out. */
    ReadPlan plan(ReadRequest request);

    /** Of the table as it is now, less what the filters prune. It pins nothing and reads no rows. */
    Statistics statistics(TableDefinition table, List<Filter> filters);

    /** Starts the lease's time anew. False if the pin is lost. */
    boolean renew(Lease lease);

    /** Renews the lease in the background, until it is released through this client or the client is closed. */
    void keepAlive(Lease lease);

    /** Lets go of the pin. It can be repeated, and does not fail: a lease that it cannot reach runs out. */
    void release(Lease lease);

    /** The rows of a split of any kind, merged and filtered. */
    BatchStream read(Split split, FileAccess files);

    /** For an engine that reads {@link Split#base} by itself: what to leave out of it, and what to add. Any kind will do. */
    Overlay overlay(Split split, FileAccess files);

    /** Each shard's offset at {@code EARLIEST}, at {@code LATEST}, or of the first change at or after a time, which for the future is the latest. */
    Position position(TableDefinition table, Start start);

    /**
     * Reads some shards' changes in one stream, each shard in order. It needs no plan, and goes on across restarts and
     * moves with no gap or repeat. It gives {@code END} when every range is done. In its position, only the offsets of
     * these shards mean anything.
     *
     * @param ranges at least one, and at most one for a shard
     * @param selection as for {@link ForebayClient#subscribe}: a delete passes the filters on columns outside the key
     */
    Subscription subscribe(TableDefinition table, List<ShardRange> ranges, Selection selection);
}
