package dev.forebay.bench;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs each workload on Forebay and on its peer in turn, and prints how they compare. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(run(Path.of(System.getProperty("forebay.root")), List.of(arguments), System.out, System.err));
    }

    /** Gives the exit status. A missed target is a result; only wrong rows or a failure to run make it 1. */
    static int run(Path home, List<String> arguments, PrintStream out, PrintStream log) {
        if (arguments.contains("--help")) {
            out.println(Options.USAGE);
            return 0;
        }
        Options options;
        try {
            options = Options.parse(home, arguments);
        } catch (IllegalArgumentException badUsage) {
            log.println("bench: " + badUsage.getMessage());
            log.println(Options.USAGE);
            return 2;
        }
        for (Workload workload : options.workloads()) {
            List<String> missing = workload.missingPrograms(System.getenv().getOrDefault("PATH", ""));
            if (!missing.isEmpty()) {
                log.printf("bench: %s needs %s on the PATH%n", workload, String.join(" and ", missing));
                return 2;
            }
        }
        int status = 0;
        for (Workload workload : options.workloads()) {
            try (TrialRunner runner = new TrialRunner(options.settings(), options.scratch(), log)) {
                List<List<Comparison>> runs = new ArrayList<>();
                while (runs.size() < options.runs()) {
                    log.printf("bench: %s, run %d of %d%n", workload, runs.size() + 1, options.runs());
                    runs.add(workload.run(runner));
                }
                List<Line> lines = Line.of(workload, runs);
                lines.forEach(
                        line -> out.println(options.jsonLines() ? line.toJson().toString() : line.toText()));
                if (options.page().isPresent()) {
                    options.page().get().update(lines);
                }
            } catch (IOException | IllegalStateException failure) {
                log.println("bench: " + workload + " failed: " + failure.getMessage());
                status = 1;
            }
        }
        return status;
    }
}
