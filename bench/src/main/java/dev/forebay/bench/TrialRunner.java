package dev.forebay.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.process.Output;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the trials of one workload, one after the other, in a scratch folder that it removes afterwards. */
final class TrialRunner implements AutoCloseable {
    private final Settings settings;
    private final Path folder;
    private final PrintStream log;
    private final Thread onExit = new Thread(this::cleanUp);
    private volatile @Nullable Process running;

    TrialRunner(Settings settings, Path scratch, PrintStream log) throws IOException {
        this.settings = settings;
        this.log = log;
        folder = Files.createTempDirectory(Files.createDirectories(scratch), "forebay-bench-")
                .toAbsolutePath();
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    ObjectNode run(Trial trial) throws IOException {
        log.println("bench: running " + trial);
        Path output = folder.resolve(trial + ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command(trial)).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process process = builder.start();
        running = process;
        if (process.onExit().join().exitValue() != 0) {
            throw new IllegalStateException(trial + " ended with:\n" + Output.tail(output));
        }
        ObjectNode figures =
                (ObjectNode) new ObjectMapper().readTree(trial.figuresIn(folder).toFile());
        log.println("bench: " + trial + " gave " + figures);
        // Or the next trial would wait for the disk to take what this one left unsynced.
        delete(folder);
        Files.createDirectory(folder);
        return figures;
    }

    @Override
    public void close() {
        cleanUp();
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException exiting) {
            log.println("bench: interrupted");
        }
    }

    private List<String> command(Trial trial) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(trial.jvmFlags());
        command.addAll(List.of(
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-Djava.io.tmpdir=" + folder,
                Trial.class.getName(),
                trial.name(),
                folder.toString()));
        command.addAll(settings.toArguments());
        return command;
    }

    private synchronized void cleanUp() {
        Process process = running;
        if (process != null && process.isAlive()) {
            List<ProcessHandle> family = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList();
            family.forEach(ProcessHandle::destroyForcibly);
            family.forEach(member -> member.onExit().join());
        }
        try {
            delete(folder);
        } catch (IOException failure) {
            log.println("bench: cannot remove " + folder + ": " + failure);
        }
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
