package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;

/** The workloads that set Forebay beside other systems, and their targets. */
final class PeerWorkloads {
    /** The default {@code --memory}, RocksDB's share beyond it, and the heap that the launcher gives with it. */
    private static final int BUDGET_MB = 3141;

    private PeerWorkloads() {}

    static List<Comparison> upsert(TrialRunner runner) throws IOException {
        ObjectNode ours = runner.run(Trial.FOREBAY_UPSERT);
        return List.of(
                Comparison.ofRate(ours, "fluss", runner.run(Trial.FLUSS_UPSERT), 3)
                        .about("Upserts"),
                Comparison.ofRate(ours, "paimon", runner.run(Trial.PAIMON_UPSERT), 3)
                        .about("Upserts"),
                Comparison.ofRate(ours, "hudi", runner.run(Trial.HUDI_UPSERT), 20)
                        .about("Upserts"));
    }

    static List<Comparison> changelog(TrialRunner runner) throws IOException {
        return List.of(
                Comparison.ofRate(runner.run(Trial.FOREBAY_CHANGELOG), "fluss", runner.run(Trial.FLUSS_CHANGELOG), 2)
                        .about("Upserts with before-images"));
    }

    static List<Comparison> append(TrialRunner runner) throws IOException {
        ObjectNode ours = runner.run(Trial.FOREBAY_APPEND);
        ObjectNode kafka = runner.run(Trial.UNSYNCED_KAFKA_APPEND);
        ObjectNode fluss = runner.run(Trial.FLUSS_APPEND);
        return List.of(
                Comparison.ofStep("write", ours, "kafka-no-sync", kafka, 1).about("Appends"),
                Comparison.ofStep("write", ours, "fluss", fluss, 1.5).about("Appends"),
                Comparison.ofStep("first_read", ours, "kafka", kafka, 10).about("One column, first read"),
                Comparison.ofStep("first_read", ours, "fluss", fluss, 1).about("One column, first read"),
                Comparison.ofStep("read", ours, "kafka", kafka, 10).about("One column, read again"),
                Comparison.ofStep("read", ours, "fluss", fluss, 1).about("One column, read again"));
    }

    static List<Comparison> singleRows(TrialRunner runner) throws IOException {
        ObjectNode ours = runner.run(Trial.FOREBAY_SINGLE_ROWS);
        ObjectNode kafka = runner.run(Trial.KAFKA_SINGLE_ROWS);
        return List.of(
                Comparison.ofStep("own", ours, "kafka-sync", kafka, 2).about("256 writers, a connection each"),
                Comparison.ofStep("shared", ours, "kafka-sync", kafka, 2).about("256 writers, one connection"));
    }

    static List<Comparison> tail(TrialRunner runner) throws IOException {
        ObjectNode ours = runner.run(Trial.FOREBAY_TAIL);
        return List.of(
                Comparison.ofTime("p99_ms", "ms", ours, "kafka-no-sync", runner.run(Trial.KAFKA_TAIL), 1)
                        .about("p99 to a subscriber"),
                Comparison.ofTime("p99_ms", "ms", ours, "fluss", runner.run(Trial.FLUSS_TAIL), 1)
                        .about("p99 to a subscriber"));
    }

    static List<Comparison> lookUps(TrialRunner runner) throws IOException {
        ObjectNode ours = runner.run(Trial.LOOK_UPS_ON_FOREBAY);
        ObjectNode redis = runner.run(Trial.LOOK_UPS_ON_REDIS);
        return List.of(
                Comparison.ofStep("many_at_once", ours, "fluss", runner.run(Trial.LOOK_UPS_ON_FLUSS), 2)
                        .about("Look-ups in batches"),
                Comparison.ofStep("pipelined", ours, "redis", redis, 0.5).about("Jedis's look-ups, pipelined"),
                Comparison.ofStep("one_at_a_time", ours, "redis", redis, 0.5).about("Jedis's look-ups, singly"),
                Comparison.ofRate(
                                ours.withObjectProperty("own_client"),
                                "redis",
                                redis.withObjectProperty("one_at_a_time"),
                                0)
                        .about("The Java client's look-ups, singly"),
                Comparison.ofLimit("p99_ms", "ms", ours.withObjectProperty("under_upserts"), 2)
                        .about("p99 of look-ups during upserts"));
    }

    static List<Comparison> tpch(TrialRunner runner) throws IOException {
        ObjectNode figures = runner.run(Trial.TPCH);
        ObjectNode compacted = figures.withObjectProperty("compacted");
        return List.of(
                Comparison.ofTime("total_s", "s", compacted, "duckdb", figures.withObjectProperty("duckdb"), 1.2)
                        .about("TPC-H, compacted"),
                Comparison.ofTime(
                                "total_s", "s", figures.withObjectProperty("changed"), "itself-compacted", compacted, 2)
                        .about("TPC-H, a tenth changed"));
    }

    static List<Comparison> liveQueries(TrialRunner runner) throws IOException {
        return List.of(Comparison.ofTime(
                        "p99_ms",
                        "ms",
                        runner.run(Trial.FOREBAY_LIVE_QUERIES),
                        "clickhouse",
                        runner.run(Trial.CLICKHOUSE_LIVE_QUERIES),
                        1)
                .about("p99 of 20 dashboards"));
    }

    static List<Comparison> footprint(TrialRunner runner) throws IOException {
        ObjectNode ours = runner.run(Trial.FOREBAY_FOOTPRINT);
        ObjectNode kafka = runner.run(Trial.KAFKA_FOOTPRINT);
        ObjectNode fluss = runner.run(Trial.FLUSS_FOOTPRINT);
        return List.of(
                Comparison.ofTime("first_write_s", "s", ours, "kafka", kafka, 1).about("Start to first write"),
                Comparison.ofTime("first_write_s", "s", ours, "fluss", fluss, 1).about("Start to first write"),
                Comparison.ofTime("idle_mb", "MB", ours, "kafka", kafka, 1).about("Idle memory"),
                Comparison.ofTime("idle_mb", "MB", ours, "fluss", fluss, 1).about("Idle memory"));
    }

    static List<Comparison> scale(TrialRunner runner) throws IOException {
        ObjectNode base = runner.run(Trial.SCALE_BASE);
        List<Comparison> lines = new ArrayList<>();
        for (Trial grown : EnumSet.range(Trial.SCALE_ROWS, Trial.SCALE_ALL)) {
            lines.add(Comparison.ofTime("cpu_us_per_row", "us", runner.run(grown), "itself-at-base", base, 1.3)
                    .about(grown.toString().replace("scale-", "A row's CPU, tenfold ")));
        }
        ObjectNode largest = lines.stream()
                .map(Comparison::ourFigures)
                .max(Comparator.comparingLong(
                        figures -> figures.path("server_peak_mb").asLong()))
                .orElseThrow();
        lines.add(Comparison.ofLimit("server_peak_mb", "MB", largest, BUDGET_MB).about("Greatest resident size"));
        return lines;
    }
}
