package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Which trials make up each workload, and what its target is. */
enum Workload {
    UPSERT {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode ours = runner.run(Trial.FOREBAY_UPSERT);
            return List.of(Comparison.ofRate("rows_per_s", "rows/s", ours, "hudi", runner.run(Trial.HUDI_UPSERT), 10));
        }
    },
    LATENCY {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(Comparison.ofLimit("p99_ms", "ms", runner.run(Trial.FOREBAY_LATENCY), 20));
        }
    },
    GROUP_BY {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode ours = runner.run(Trial.FOREBAY_GROUP_BY);
            return List.of(Comparison.ofTime("p50_ms", "ms", ours, "duckdb", runner.run(Trial.DUCKDB_GROUP_BY), 1.5));
        }
    },
    CSV_LOAD {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode figures = runner.run(Trial.CSV_LOAD);
            return List.of(
                    ofPhases(figures, "new_table", "duckdb", "duckdb", 0.5),
                    ofPhases(figures, "existing_table", "duckdb", "duckdb-beside-existing-table", 0));
        }
    },
    CAPTURE {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(Comparison.ofLimit("p99_ms", "ms", runner.run(Trial.CAPTURE), 1000));
        }
    },
    INDEX {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode figures = runner.run(Trial.FOREBAY_INDEX);
            return List.of(
                    ofPhases(figures, "sorted", "scan", "scan", 20),
                    ofPhases(figures, "sorted_with_logs", "scan_with_logs", "scan-with-logs", 0),
                    ofPhases(figures, "bloom", "scan", "scan-beside-bloom", 0));
        }
    },
    DASHBOARDS {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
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
        }
    },
    VIEWS {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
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
        }
    },
    START {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(
                    Comparison.ofLimit("ready_empty_s", "s", runner.run(Trial.FOREBAY_START_EMPTY), 3),
                    Comparison.ofLimit("ready_used_s", "s", runner.run(Trial.FOREBAY_START_USED), 3));
        }
    },
    MEMORY {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(Comparison.ofLimit("server_peak_mb", "MB", runner.run(Trial.FOREBAY_MEMORY), 1500));
        }
    },
    BACKFILL {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode ours = runner.run(Trial.BACKFILL_OF_SAME_TABLE);
            ObjectNode apart = runner.run(Trial.BACKFILL_OF_OTHER_TABLE);
            return List.of(
                    Comparison.ofTime("p99_ms", "ms", ours, "other-table", apart, 2),
                    Comparison.ofLimit(
                            "visible_ms", "ms", ours.deepCopy().retain("visible_ms", "rows_per_backfill"), 2000));
        }
    },
    COMPACTION {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode ours = runner.run(Trial.FOREBAY_COMPACTION);
            return List.of(
                    Comparison.ofRate("rows_per_s", "rows/s", ours, "hudi", runner.run(Trial.HUDI_COMPACTION), 10));
        }
    },
    AGEING {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode figures = runner.run(Trial.FOREBAY_AGEING);
            List<Comparison> lines = new ArrayList<>();
            for (String kind : AgeingTrial.KINDS) {
                for (String measure : AgeingTrial.MEASURES) {
                    String name = kind + "_" + measure;
                    ObjectNode late =
                            figures.withObjectProperty("late").deepCopy().retain(name, "flushes");
                    ObjectNode early =
                            figures.withObjectProperty("early").deepCopy().retain(name, "flushes");
                    lines.add(Comparison.ofTime(
                            name, name.substring(name.lastIndexOf('_') + 1), late, "earlier", early, 2));
                }
            }
            return lines;
        }
    },
    IDLE_TABLES {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(Comparison.ofLimit("core_percent", "%", runner.run(Trial.IDLE_TABLES_ON_ONE_NODE), 5));
        }
    },
    IDLE_CLUSTER {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(Comparison.ofLimit("core_percent", "%", runner.run(Trial.IDLE_TABLES_ON_THREE_NODES), 5));
        }
    },
    FAILOVER {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode figures = runner.run(Trial.FOREBAY_FAILOVER);
            return List.of(
                    Comparison.ofLimit("owner_pause_s", "s", figures.withObjectProperty("owner"), 3),
                    Comparison.ofLimit("master_pause_s", "s", figures.withObjectProperty("master"), 3));
        }
    },
    MOVE {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return List.of(Comparison.ofLimit("move_pause_s", "s", runner.run(Trial.FOREBAY_MOVE), 1));
        }
    },
    REPLICATION {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode ours = runner.run(Trial.UPSERT_ON_THREE_NODES);
            return List.of(Comparison.ofTime(
                    "cpu_us_per_row", "us", ours, "one-node", runner.run(Trial.UPSERT_ON_ONE_NODE), 3.5));
        }
    },
    KAFKA_PORT {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return besideKafka(runner, Trial.TOPIC_ON_KAFKA_PORT, 0.7, 0);
        }
    },
    KAFKA_OWN_CLIENT {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return besideKafka(runner, Trial.TOPIC_ON_OWN_CLIENT, 1, 5);
        }
    },
    LOOKUPS {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            ObjectNode redis = runner.run(Trial.LOOK_UPS_ON_REDIS);
            ObjectNode ours = runner.run(Trial.LOOK_UPS_ON_FOREBAY);
            return List.of(
                    ofStep("pipelined", ours, "redis-pipelined", redis, 0.3),
                    ofStep("one_at_a_time", ours, "redis-one-at-a-time", redis, 0.3),
                    Comparison.ofRate(
                            "rows_per_s",
                            "rows/s",
                            ours.withObjectProperty("own_client"),
                            "redis-beside-own-client",
                            redis.withObjectProperty("one_at_a_time"),
                            0),
                    Comparison.ofLimit("p99_ms", "ms", ours.withObjectProperty("under_upserts"), 2));
        }
    },
    SPARK_SCAN {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return ofBothSides(runner.run(Trial.SPARK_SCANS), "parquet", 1.2);
        }
    },
    SPARK_MERGED_SCAN {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return ofBothSides(runner.run(Trial.SPARK_MERGED_SCANS), "hudi", 0.5);
        }
    },
    SPARK_WRITE {
        @Override
        List<Comparison> run(TrialRunner runner) throws IOException {
            return ofBothSides(runner.run(Trial.SPARK_WRITES), "hudi", 1);
        }
    };

    abstract List<Comparison> run(TrialRunner runner) throws IOException;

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
    private static List<Comparison> besideKafka(TrialRunner runner, Trial trial, double writeTarget, double readTarget)
            throws IOException {
        ObjectNode ours = runner.run(trial);
        ObjectNode syncing = runner.run(Trial.TOPIC_ON_SYNCING_KAFKA);
        ObjectNode unsynced = runner.run(Trial.TOPIC_ON_UNSYNCED_KAFKA);
        return List.of(
                ofStep("write", ours, "kafka-sync", syncing, writeTarget),
                ofStep("write", ours, "kafka-no-sync", unsynced, 0),
                ofStep("read", ours, "kafka-consumer", syncing, readTarget));
    }

    private static Comparison ofStep(String step, ObjectNode ours, String peer, ObjectNode theirs, double target) {
        return Comparison.ofRate(
                "rows_per_s", "rows/s", ours.withObjectProperty(step), peer, theirs.withObjectProperty(step), target);
    }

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
}
