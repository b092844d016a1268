package dev.forebay.tableserver.server;

import dev.forebay.log.WriteAheadLog;
import dev.forebay.model.service.Metric;
import dev.forebay.model.service.ViewStatus;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.eventtime.TableTime;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The figures that a table server reports. */
final class TableServerMetrics {
    private TableServerMetrics() {}

    static List<Metric> of(ShardStore store, WriteAheadLog log, Limits limits, long slowedNanos) {
        BlockCache cache = store.cache();
        List<Metric> metrics = new ArrayList<>(List.of(
                metric(
                        "rows_committed_total",
                        "Changes committed since the start, replayed ones included",
                        store.progress().rows()),
                metric("wal_bytes", "Size of the write-ahead log", log.sizeBytes()),
                metric("wal_syncs_total", "Syncs of the write-ahead log", log.syncs()),
                metric("block_memory_bytes", "Memory that blocks take", cache.usedBytes()),
                metric("block_memory_limit_bytes", "Memory that blocks may take", limits.cacheBytes()),
                metric("block_evictions_total", "Blocks that left memory to make room", cache.evictions()),
                metric("writers_slowed_seconds_total", "Time that writes waited for room", slowedNanos / 1e9)));
        for (HostedTable table : store.tables()) {
            long flushed = table.flushed().total();
            Map<String, String> labels =
                    Map.of("table", table.definition().name().toString());
            metrics.add(new Metric(
                    "forebay_writes_held_total",
                    "Writes that waited while another had the table alone",
                    labels,
                    (double) table.gate().writesHeld()));
            metrics.add(new Metric("forebay_unflushed_rows", "Changes that are not in the lake yet", labels, (double)
                    (table.end().total() - flushed)));
            addEventTime(metrics, table.clock().time(), labels);
            if (table.definition().isView()) {
                ViewStatus status = table.feed().status();
                metrics.add(new Metric(
                        "forebay_view_paused",
                        "1 while a materialized view is paused",
                        labels,
                        status.state() == ViewStatus.State.PAUSED ? 1.0 : 0.0));
                metrics.add(new Metric("forebay_view_behind_rows", "Changes that a view is taking in", labels, (double)
                        status.behind()));
            }
        }
        return metrics;
    }

    private static void addEventTime(List<Metric> metrics, TableTime time, Map<String, String> labels) {
        if (time.rule() != null) {
            metrics.add(new Metric("forebay_late_rows_total", "Rows that came late", labels, (double) time.lateRows()));
            metrics.add(new Metric(
                    "forebay_future_rows_total", "Rows dated far in the future", labels, (double) time.futureRows()));
        }
        time.watermark()
                .time()
                .ifPresent(watermark -> metrics.add(new Metric(
                        "forebay_watermark_seconds",
                        "The watermark, since 1970",
                        labels,
                        watermark.toEpochMilli() / 1e3)));
    }

    /** Adds up the figures of one name and labels, but for those of the block cache, which the servers share. */
    static List<Metric> combined(List<Metric> metrics) {
        Map<List<Object>, Metric> byName = new LinkedHashMap<>();
        for (Metric metric : metrics) {
            byName.merge(
                    List.of(metric.name(), metric.labels()),
                    metric,
                    (first, next) -> first.name().startsWith("forebay_block_")
                            ? first
                            : new Metric(first.name(), first.help(), first.labels(), first.value() + next.value()));
        }
        return List.copyOf(byName.values());
    }

    private static Metric metric(String name, String help, Number value) {
        return new Metric("forebay_" + name, help, Map.of(), value.doubleValue());
    }
}
