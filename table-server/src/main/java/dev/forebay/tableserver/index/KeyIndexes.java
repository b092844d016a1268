package dev.forebay.tableserver.index;

import dev.forebay.model.service.Metric;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions.KeyIndexing;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.store.StateFolder;
import dev.forebay.tableserver.store.Stores;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Decides which of a server's tables have a key index. Only those that need one pay for it. */
public final class KeyIndexes {
    /** A person who tries a key or two does not start one. */
    private static final int LOOK_UPS_THAT_START_ONE = 8;

    private static final Duration UNUSED_FOR = Duration.ofDays(1);

    private final ShardStore store;
    private final Means means;
    private final StateFolder folder;
    private final Map<HostedTable, Use> uses = new ConcurrentHashMap<>();
    private final LongAdder indexed = new LongAdder();
    private final LongAdder unindexed = new LongAdder();
    private volatile boolean closed;
    private boolean resumed;

    /** What an index is built with. */
    public record Means(BlockSources sources, Pins pins, Stores stores, Clock clock, LongAdder builds) {}

    /** One table's. Its monitor is held while the index is started or closed. */
    private static final class Use {
        final AtomicInteger lookUps = new AtomicInteger();
        volatile boolean used;
        volatile @Nullable TableIndex index;
        volatile @Nullable KeyedShape shape;
        long usedMillis;
    }

    public KeyIndexes(ShardStore store, Means means, StateFolder folder) {
        this.store = store;
        this.means = means;
        this.folder = folder;
    }

    public Means means() {
        return means;
    }

    /** For a user's look-ups, which start an index if they go on. */
    public KeyLookups forReads(HostedTable table, TableDefinition definition) {
        Use use = useOf(table);
        boolean starts = use.index == null
                && definition.options().keyIndexing() != KeyIndexing.NEVER
                && use.lookUps.incrementAndGet() >= LOOK_UPS_THAT_START_ONE;
        return lookups(table, definition, use, starts);
    }

    public KeyLookups forWrites(HostedTable table, TableDefinition definition) {
        return lookups(table, definition, useOf(table), true);
    }

    /** Removes a table's index and its files. It is built again when it is next needed. */
    public void discard(HostedTable table) {
        close(table, useOf(table), false);
    }

    /** Starts the indexes that are due, and removes those of tables that are gone or no longer looked up. */
    public void tidy() {
        for (HostedTable table : store.tables()) {
            TableDefinition definition = table.definition();
            if (definition.options().keyIndexing() == KeyIndexing.ALWAYS || (!resumed && folder.has(definition.id()))) {
                start(table, useOf(table));
            }
        }
        if (!resumed) {
            folder.removeAllBut(id -> store.find(id).isPresent());
            resumed = true;
        }
        long nowMillis = means.clock().millis();
        uses.forEach((table, use) -> {
            KeyIndexing wanted = table.definition().options().keyIndexing();
            use.usedMillis =
                    use.used || use.usedMillis == 0 || wanted == KeyIndexing.ALWAYS ? nowMillis : use.usedMillis;
            use.used = false;
            if (table.isGone() || wanted == KeyIndexing.NEVER || nowMillis - use.usedMillis > UNUSED_FOR.toMillis()) {
                close(table, use, closed);
                use.lookUps.set(0);
            }
            if (table.isGone()) {
                uses.remove(table);
            }
        });
        means.stores().persistIdle();
    }

    public List<Metric> metrics() {
        List<Metric> metrics = new ArrayList<>(List.of(
                metric(
                        "forebay_indexed_lookups_total",
                        "Keys that were found with a key index",
                        Map.of(),
                        indexed.sum()),
                metric(
                        "forebay_unindexed_lookups_total",
                        "Keys that were found without one",
                        Map.of(),
                        unindexed.sum()),
                metric(
                        "forebay_key_index_builds_total",
                        "Key indexes built",
                        Map.of(),
                        means.builds().sum())));
        uses.forEach((table, use) -> {
            TableIndex index = use.index;
            if (index != null) {
                TableIndex.Ready ready = index.ready();
                metrics.add(metric(
                        "forebay_key_index_lag_rows",
                        "Changes that a key index lacks",
                        Map.of("table", table.definition().name().toString()),
                        table.end().total()
                                - (ready == null ? 0 : ready.position().total())));
            }
        });
        return metrics;
    }

    /** @param keepFiles whether this server will have the tables again at its next start */
    public void close(boolean keepFiles) {
        closed = true;
        uses.forEach((table, use) -> close(table, use, keepFiles));
    }

    private KeyLookups lookups(HostedTable table, TableDefinition definition, Use use, boolean starts) {
        use.used = true;
        TableIndex index = use.index;
        boolean isNew = index == null && starts;
        KeyedShape shape = use.shape;
        if (shape == null || !shape.table().equals(definition)) {
            shape = new KeyedShape(definition);
            use.shape = shape;
        }
        return new KeyLookups(table, shape, isNew ? start(table, use) : index, means, indexed, unindexed);
    }

    private Use useOf(HostedTable table) {
        Use use = uses.get(table);
        return use != null ? use : uses.computeIfAbsent(table, unused -> new Use());
    }

    /** A standby's tables move on in jumps, which an index cannot follow. */
    private @Nullable TableIndex start(HostedTable table, Use use) {
        synchronized (use) {
            boolean leftoverRemains = uses.keySet().stream()
                    .anyMatch(other -> other.isGone()
                            && other.definition().id().equals(table.definition().id()));
            if (use.index == null
                    && !closed
                    && !leftoverRemains
                    && !store.standby().follows(table.definition())) {
                use.index = new TableIndex(
                        table, means, folder.of(table.definition().id()));
            }
            return use.index;
        }
    }

    private void close(HostedTable table, Use use, boolean keepFiles) {
        synchronized (use) {
            TableIndex index = use.index;
            use.index = null;
            if (index != null) {
                index.close(keepFiles);
            } else if (!keepFiles) {
                Stores.remove(folder.of(table.definition().id()));
            }
        }
    }

    private static Metric metric(String name, String help, Map<String, String> labels, long value) {
        return new Metric(name, help, labels, (double) value);
    }
}
