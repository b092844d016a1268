package dev.forebay.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one run of the benchmarks is asked to do.
 *
 * @param home the checkout or installation whose {@code bin/forebay} is measured
 * @param duration of each side of a workload that runs against the clock
 * @param keys how many keys upserts are drawn from; the other workloads' sizes follow from it
 */
record Settings(Path home, Duration duration, int keys) {
    List<String> toArguments() {
        return List.of(home.toString(), duration.toString(), Integer.toString(keys));
    }

    static Settings fromArguments(List<String> arguments) {
        return new Settings(
                Path.of(arguments.get(0)), Duration.parse(arguments.get(1)), Integer.parseInt(arguments.get(2)));
    }
}
