package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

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
}
