package dev.forebay.bench;

import dev.forebay.bench.measure.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The command line of {@code bin/bench}. */
record Options(
        List<Workload> workloads, Settings settings, int runs, Path scratch, boolean jsonLines, Optional<Page> page) {
    static final String USAGE = """
            Usage: bin/bench [WORKLOAD...] [--quick] [--seconds N] [--keys N] [--runs N] [--scratch DIR] [--format table|jsonl] [--page FILE]
            Workloads: %s.
            "peers" stands for those up to scale. With none named, all but the soaks run.""".formatted(
                    Arrays.stream(Workload.values()).map(Workload::toString).collect(Collectors.joining(", ")));

    /** Throws {@link IllegalArgumentException} for bad usage. */
    static Options parse(Path home, List<String> arguments) {
        List<Workload> workloads = new ArrayList<>();
        Map<String, String> given = new HashMap<>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            switch (argument) {
                case "--quick" -> given.put(argument, "");
                case "peers" -> workloads.addAll(Workload.BESIDE_PEERS);
                case "--seconds", "--keys", "--runs", "--scratch", "--format", "--page" -> {
                    if (!rest.hasNext()) {
                        throw new IllegalArgumentException(argument + " needs a value");
                    }
                    given.put(argument, rest.next());
                }
                default -> workloads.add(Workload.named(argument));
            }
        }
        boolean quick = given.containsKey("--quick");
        String format = given.getOrDefault("--format", "table");
        if (!List.of("table", "jsonl").contains(format)) {
            throw new IllegalArgumentException("--format must be table or jsonl, not '" + format + "'");
        }
        if (workloads.isEmpty()) {
            workloads.addAll(Workload.BY_DEFAULT);
        }
        Path scratch = Path.of(given.getOrDefault("--scratch", System.getProperty("java.io.tmpdir")));
        if (Files.exists(scratch) && !Files.isDirectory(scratch)) {
            throw new IllegalArgumentException("--scratch must be a folder, which " + scratch + " is not");
        }
        return new Options(
                workloads,
                new Settings(
                        home,
                        Duration.ofSeconds(number(given, "--seconds", quick ? 10 : 60, 1, 3600)),
                        number(given, "--keys", 5_000_000, 1000, 50_000_000)),
                number(given, "--runs", 1, 1, 99),
                scratch,
                format.equals("jsonl"),
                Optional.ofNullable(given.get("--page")).map(file -> new Page(Path.of(file))));
    }

    private static int number(Map<String, String> given, String option, int fallback, int least, int most) {
        String text = given.getOrDefault(option, Integer.toString(fallback));
        int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
        if (number < least || number > most) {
            throw new IllegalArgumentException(
                    "%s must be a whole number from %d to %d, not '%s'".formatted(option, least, most, text));
        }
        return number;
    }
}
