package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.trial.AgeingTrial;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Which trials make up each workload, and what its target is. */
enum Workload {
    UPSERT(PeerWorkloads::upsert),
    CHANGELOG(PeerWorkloads::changelog),
    APPEND(PeerWorkloads::append),
    SINGLE_ROWS(PeerWorkloads::singleRows),
    TAIL(PeerWorkloads::tail),
    LOOKUPS(PeerWorkloads::lookUps),
    TPCH(PeerWorkloads::tpch),
    LIVE_QUERIES(PeerWorkloads::liveQueries),
    FOOTPRINT(PeerWorkloads::footprint),
    SCALE(PeerWorkloads::scale),
    MACHINE(runner -> List.of(Comparison.ofTime(
            "cpu_us_per_row",
            "us",
            runner.run(Trial.FOREBAY_UPSERT),
            "bare-machine",
            runner.run(Trial.MACHINE),
            Double.POSITIVE_INFINITY))),
    LATENCY(runner -> List.of(Comparison.ofLimit("p99_ms", "ms", runner.run(Trial.FOREBAY_LATENCY), 20))),
    GROUP_BY(runner -> ofBothSides(runner.run(Trial.GROUP_BY), "duckdb", 1.5)),
    CSV_LOAD(runner -> {
        ObjectNode figures = runner.run(Trial.CSV_LOAD);
        return List.of(
                ofPhases(figures, "new_table", "duckdb", "duckdb", 0.5),
                ofPhases(figures, "existing_table", "duckdb", "duckdb-beside-existing-table", 0));
    }),
    CAPTURE(runner -> List.of(Comparison.ofLimit("p99_ms", "ms", runner.run(Trial.CAPTURE), 1000))),
    INDEX(runner -> {
        ObjectNode figures = runner.run(Trial.FOREBAY_INDEX);
        return List.of(
                ofPhases(figures, "sorted", "scan", "scan", 20),
                ofPhases(figures, "sorted_with_logs", "scan_with_logs", "scan-with-logs", 0),
                ofPhases(figures, "bloom", "scan", "scan-beside-bloom", 0));
    }),
    DASHBOARDS(runner -> {
        ObjectNode figures = runner.run(Trial.FOREBAY_DASHBOARDS);
        return Stream.of("write", "look_up")
                .map(step -> Comparison.ofTime(
                        "p99_ms",
                        "ms",
                        figures.withObjectProperty("beside").withObjectProperty(step),
                        step.replace('_', '-') + "-alone",
                        figures.withObjectProperty("alone").withObjectProperty(step),
                        Double.POSITIVE_INFINITY))
                .toList();
    }),
    VIEWS(runner -> {
        ObjectNode large = runner.run(Trial.VIEWS_OF_LARGE_TABLE);
        return List.of(
                Comparison.ofLimit("p99_ms", "ms", large, 1000),
                Comparison.ofTime(
                        "cpu_us_per_change",
                        "us",
                        large,
                        "tenth-of-the-keys",
                        runner.run(Trial.VIEWS_OF_SMALL_TABLE),
                        2));
    }),
    START(runner -> List.of(
            Comparison.ofLimit("ready_empty_s", "s", runner.run(Trial.FOREBAY_START_EMPTY), 3),
            Comparison.ofLimit("ready_used_s", "s", runner.run(Trial.FOREBAY_START_USED), 3))),
    MEMORY(runner -> List.of(Comparison.ofLimit("server_peak_mb", "MB", runner.run(Trial.FOREBAY_MEMORY), 1500))),
    BACKFILL(runner -> {
        ObjectNode ours = runner.run(Trial.BACKFILL_OF_SAME_TABLE);
        ObjectNode apart = runner.run(Trial.BACKFILL_OF_OTHER_TABLE);
        return List.of(
                Comparison.ofTime("p99_ms", "ms", ours, "other-table", apart, 2),
                Comparison.ofLimit(
                        "visible_ms", "ms", ours.deepCopy().retain("visible_ms", "rows_per_backfill"), 2000));
    }),
    COMPACTION(runner -> {
        ObjectNode ours = runner.run(Trial.FOREBAY_COMPACTION);
        return List.of(Comparison.ofRate(ours, "hudi", runner.run(Trial.HUDI_COMPACTION), 10));
    }),
    AGEING(runner -> {
        ObjectNode figures = runner.run(Trial.FOREBAY_AGEING);
        List<Comparison> lines = new ArrayList<>();
        for (String kind : AgeingTrial.KINDS) {
            for (String measure : AgeingTrial.MEASURES) {
                String name = kind + "_" + measure;
                ObjectNode late = figures.withObjectProperty("late").deepCopy().retain(name, "flushes");
                ObjectNode early =
                        figures.withObjectProperty("early").deepCopy().retain(name, "flushes");
                lines.add(
                        Comparison.ofTime(name, name.substring(name.lastIndexOf('_') + 1), late, "earlier", early, 2));
            }
        }
        return lines;
    }),
    IDLE_TABLES(
            runner -> List.of(Comparison.ofLimit("core_percent", "%", runner.run(Trial.IDLE_TABLES_ON_ONE_NODE), 5))),
    IDLE_CLUSTER(runner ->
            List.of(Comparison.ofLimit("core_percent", "%", runner.run(Trial.IDLE_TABLES_ON_THREE_NODES), 5))),
    FAILOVER(runner -> {
        ObjectNode figures = runner.run(Trial.FOREBAY_FAILOVER);
        return List.of(
                Comparison.ofLimit("owner_pause_s", "s", figures.withObjectProperty("owner"), 3),
                Comparison.ofLimit("master_pause_s", "s", figures.withObjectProperty("master"), 3));
    }),
    MOVE(runner -> List.of(Comparison.ofLimit("move_pause_s", "s", runner.run(Trial.FOREBAY_MOVE), 1))),
    REPLICATION(runner -> {
        ObjectNode ours = runner.run(Trial.UPSERT_ON_THREE_NODES);
        return List.of(
                Comparison.ofTime("cpu_us_per_row", "us", ours, "one-node", runner.run(Trial.UPSERT_ON_ONE_NODE), 3.5));
    }),
    KAFKA_PORT(runner -> {
        ObjectNode ours = runner.run(Trial.KAFKA_PORT_APPEND);
        ObjectNode syncing = runner.run(Trial.SYNCING_KAFKA_APPEND);
        return List.of(
                Comparison.ofStep("write", ours, "kafka-sync", syncing, 0.7),
                Comparison.ofStep("read", ours, "kafka-consumer", syncing, 0));
    }),
    SPARK_SCAN(runner -> ofBothSides(runner.run(Trial.SPARK_SCANS), "parquet", 1.2)),
    SPARK_MERGED_SCAN(runner -> ofBothSides(runner.run(Trial.SPARK_MERGED_SCANS), "hudi", 0.5)),
    SPARK_WRITE(runner -> ofBothSides(runner.run(Trial.SPARK_WRITES), "hudi", 1)),
    SOAK(runner -> ofSoak(runner.run(Trial.SOAK_OF_ONE_NODE))),
    SOAK_CLUSTER(runner -> ofSoak(runner.run(Trial.SOAK_OF_THREE_NODES)));

    /** Those of docs/speed.md, which {@code peers} names together. */
    static final Set<Workload> BESIDE_PEERS = EnumSet.range(UPSERT, SCALE);

    /** The soaks run only when they are named. */
    static final Set<Workload> BY_DEFAULT = EnumSet.complementOf(EnumSet.of(SOAK, SOAK_CLUSTER));

    private interface Plan {
        List<Comparison> run(TrialRunner runner) throws IOException;
    }

    private final Plan plan;

    Workload(Plan plan) {
        this.plan = plan;
    }

    List<Comparison> run(TrialRunner runner) throws IOException {
        return plan.run(runner);
    }

    /** The programs that it needs, and that are in no folder of this search path. */
    List<String> missingPrograms(String searchPath) {
        Stream<String> needed = switch (this) {
            case LOOKUPS -> Stream.of("redis-server");
            case LIVE_QUERIES -> Stream.of("node", "npm");
            case SOAK, SOAK_CLUSTER -> Stream.of("openssl");
            default -> Stream.empty();
        };
        return needed.filter(program -> Arrays.stream(searchPath.split(File.pathSeparator, -1))
                        .noneMatch(folder -> Files.isExecutable(Path.of(folder, program))))
                .toList();
    }

    static Workload named(String name) {
        return Arrays.stream(values())
                .filter(workload -> workload.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + name + "' is not a workload or an option"));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A line with a target of 0 is there only to be seen. */
    private static Comparison ofPhases(
            ObjectNode figures, String ours, String theirs, String peer, double timesFaster) {
        return Comparison.ofTime(
                "p50_ms",
                "ms",
                figures.withObjectProperty(ours),
                peer,
                figures.withObjectProperty(theirs),
                1 / timesFaster);
    }

    private static List<Comparison> ofBothSides(ObjectNode figures, String peer, double mostTimesSlower) {
        return List.of(Comparison.ofTime(
                "p50_ms",
                "ms",
                figures.withObjectProperty("ours"),
                peer,
                figures.withObjectProperty("theirs"),
                mostTimesSlower));
    }

    private static List<Comparison> ofSoak(ObjectNode figures) {
        return figures.withObjectProperty("late").properties().stream()
                .map(late -> Comparison.ofTime(
                        late.getKey(),
                        late.getKey().endsWith("_mb") ? "MB" : "count",
                        (ObjectNode) late.getValue(),
                        "halfway",
                        figures.withObjectProperty("early").withObjectProperty(late.getKey()),
                        1.1))
                .toList();
    }
}
