package dev.forebay.faults;

import dev.forebay.faults.clients.Clients;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Checker;
import dev.forebay.faults.history.Contents;
import dev.forebay.faults.history.History;
import dev.forebay.faults.history.Operation;
import dev.forebay.faults.history.Outcome;
import dev.forebay.faults.processes.Cluster;
import dev.forebay.faults.processes.NodeProcess;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Runs clients against real processes while faults follow one another, and then checks what the clients saw. */
public final class FaultSuite {
    private static final int FINDINGS_SHOWN = 20;
    private static final int EVIDENCE_SHOWN = 500;

    private final Options options;
    private final Path folder;
    private final PrintStream out;
    private final History history = new History();
    private final Instant began = Instant.now();
    private final List<String> findings = new ArrayList<>();

    private FaultSuite(Options options, PrintStream out) throws IOException {
        this.options = options;
        this.out = out;
        folder = Files.createTempDirectory(Files.createDirectories(options.scratch()), "forebay-faults-")
                .toAbsolutePath();
    }

    public static void main(String[] arguments) throws IOException {
        System.exit(run(Path.of(System.getProperty("forebay.root")), List.of(arguments), System.out, System.err));
    }

    /** Gives the exit status: 1 if something was found, and 2 for bad usage. */
    static int run(Path home, List<String> arguments, PrintStream out, PrintStream log) throws IOException {
        if (arguments.contains("--help")) {
            out.println(Options.USAGE);
            return 0;
        }
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException badUsage) {
            log.println("faults: " + badUsage.getMessage() + "\n" + Options.USAGE);
            return 2;
        }
        FaultSuite suite = new FaultSuite(options, out);
        suite.run(home);
        return suite.report();
    }

    private void run(Path home) throws IOException {
        out.printf("Seed %d, %d faults, %d nodes, in %s%n", options.seed(), options.faults(), options.nodes(), folder);
        try (Cluster cluster = new Cluster(home, folder, options.nodes());
                Clients clients = new Clients(cluster, history)) {
            cluster.nodes().forEach(cluster::awaitReady);
            clients.start(options.seed());
            try {
                inflictFaults(cluster, clients);
            } catch (IllegalStateException stuck) {
                // What the clients have seen so far is still worth checking.
                findings.add(stuck.toString());
            }
            clients.stop();
            // Only what is on the disks counts.
            cluster.killAll();
            cluster.nodes().forEach(NodeProcess::startIfDead);
            cluster.nodes().forEach(cluster::awaitReady);
            Contents contents = clients.readContents();
            Files.write(
                    folder.resolve("changes.txt"),
                    contents.changes().stream().map(String::valueOf).toList());
            Checker.check(history.operations(), contents).forEach(finding -> findings.add(finding.toString()));
        } catch (IllegalStateException stuck) {
            findings.add(stuck.toString());
        }
    }

    private void inflictFaults(Cluster cluster, Clients clients) {
        Injector injector = new Injector(cluster, history);
        clients.awaitProgress();
        int nth = 0;
        for (Fault fault : Fault.schedule(options.seed(), options.faults(), options.nodes())) {
            long start = history.now();
            String proof = injector.inflict(fault);
            history.add("fault", start, Outcome.SUCCEEDED, new Action.Other(fault.kind() + ": " + proof), "");
            out.printf(Locale.ROOT, "%4d %7.1f s  %s: %s%n", ++nth, start / 1e9, fault.kind(), proof);
            clients.awaitProgress();
        }
        cluster.nodes().forEach(cluster::awaitReady);
        clients.awaitEveryKind();
    }

    private int report() throws IOException {
        List<Operation> operations = history.operations();
        Map<String, long[]> counts = new TreeMap<>();
        for (Operation operation : operations) {
            String kind = operation.client().replaceFirst("@.*", "");
            counts.computeIfAbsent(kind, first -> new long[Outcome.values().length])[
                    operation.outcome().ordinal()]++;
        }
        out.printf("%n%-12s %10s %10s %10s%n", "", "succeeded", "failed", "unknown");
        counts.forEach((kind, count) -> out.printf("%-12s %10d %10d %10d%n", kind, count[0], count[1], count[2]));
        if (findings.isEmpty()) {
            try (Stream<Path> paths = Files.walk(folder)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
            out.printf("%nNothing was found.%n");
            return 0;
        }
        Files.write(folder.resolve("findings.txt"), findings);
        Stream<String> lines = operations.stream().map(String::valueOf);
        Files.write(
                folder.resolve("history.txt"),
                Stream.concat(Stream.of("Seconds since " + began), lines).toList());
        out.printf("%n%d findings. The history, the logs and the data are in %s%n", findings.size(), folder);
        findings.stream()
                .limit(FINDINGS_SHOWN)
                .forEach(finding -> out.println(finding.substring(0, Math.min(finding.length(), EVIDENCE_SHOWN))));
        return 1;
    }
}
