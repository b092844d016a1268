package dev.forebay.tableserver.dedup;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Metric;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the repeats in the writes to those of a server's tables that have a {@code dedup.key}. */
public final class Repeats implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Repeats.class);

    private final ShardStore store;
    private final BlockSources sources;
    private final Clock clock;
    private final KeyMemory memory;
    private final Map<HostedTable, TableRepeats> tables = new ConcurrentHashMap<>();

    /** Guarded by this. */
    private boolean stopped;

    public Repeats(ShardStore store, BlockSources sources, Clock clock, long memoryBytes, Path scratchFolder) {
        this.store = store;
        this.sources = sources;
        this.clock = clock;
        memory = new KeyMemory(memoryBytes, scratchFolder, sources.allocator());
    }

    public static boolean areDropped(HostedTable table) {
        return table.definition().options().dedup().isPresent();
    }

    /** @param large whether the write has several entries */
    public Claim claim(HostedTable table, boolean large) {
        return areDropped(table) ? of(table).claim(large) : Claim.NONE;
    }

    /** Reads each table's window ahead of its writers, and frees the keys that have expired or whose table has gone. */
    public void tidy() {
        tables.keySet().stream().filter(HostedTable::isGone).toList().forEach(gone -> {
            of(gone).close();
            tables.remove(gone);
        });
        for (HostedTable table : store.tables()) {
            if ((areDropped(table) || tables.containsKey(table))
                    && !store.standby().follows(table.definition())) {
                try {
                    of(table).tidy();
                } catch (ForebayException failure) {
                    LOG.debug(
                            "The next write to {} will meet the same",
                            table.definition().name(),
                            failure);
                }
            }
        }
    }

    public List<Metric> metrics() {
        List<Metric> metrics = new ArrayList<>();
        metrics.add(new Metric(
                "forebay_dedup_memory_bytes", "Memory that dedup keys take", Map.of(), (double) memory.usedBytes()));
        tables.forEach((table, repeats) -> {
            Map<String, String> labels =
                    Map.of("table", table.definition().name().toString());
            metrics.add(new Metric(
                    "forebay_dedup_dropped_rows_total", "Repeats dropped", labels, (double) repeats.droppedRows()));
            metrics.add(new Metric(
                    "forebay_dedup_disk_bytes", "Dedup keys spilled to disk", labels, (double) repeats.fileBytes()));
        });
        return metrics;
    }

    /** Ends what runs soon, and lets nothing begin. */
    public synchronized void stop() {
        stopped = true;
        tables.values().forEach(TableRepeats::stop);
    }

    @Override
    public void close() {
        stop();
        tables.values().forEach(TableRepeats::close);
        memory.close();
    }

    private synchronized TableRepeats of(HostedTable table) {
        if (stopped && !tables.containsKey(table)) {
            table.checkOpen();
            throw new ForebayException(ErrorCode.UNAVAILABLE, "The server is stopping");
        }
        return tables.computeIfAbsent(table, unused -> new TableRepeats(table, sources, memory, clock));
    }
}
