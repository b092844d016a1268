package dev.forebay.faults.processes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.service.NodeAddress;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** One {@code bin/forebay server}, through all its lives. The launcher replaces itself with the JVM. */
public final class NodeProcess {
    /** What the system says of a write past the limit on a file's size. */
    public static final String NO_ROOM = "File too large";

    private final int index;
    private final NodeAddress address;
    private final ProcessBuilder launch;
    private final Path log;
    private final AtomicLong complaintsOfNoRoom = new AtomicLong();
    private volatile Process process;

    NodeProcess(int index, NodeAddress address, ProcessBuilder launch, Path log) {
        this.index = index;
        this.address = address;
        this.launch = launch.redirectErrorStream(true);
        this.log = log;
        process = launch();
    }

    public int index() {
        return index;
    }

    public NodeAddress address() {
        return address;
    }

    public String url() {
        return "http://127.0.0.1:" + address.port();
    }

    /** @param patience how long each request waits for its answer */
    public HttpApi http(Duration patience) {
        return new HttpApi(url(), patience);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public boolean isReady() {
        return http(Duration.ofSeconds(1)).isReady();
    }

    /** Returns at once, before the node is ready. */
    public void startIfDead() {
        if (!process.isAlive()) {
            process = launch();
        }
    }

    /** Sends SIGKILL, and gives the exit status. */
    public int kill() {
        process.toHandle().destroyForcibly();
        return process.onExit().join().exitValue();
    }

    public void freeze() {
        run("kill", "-STOP", Long.toString(process.pid()));
    }

    public void thaw() {
        run("kill", "-CONT", Long.toString(process.pid()));
    }

    /** Makes every write of this process to a file fail. */
    public void fillDisk() {
        run("prlimit", "--pid", Long.toString(process.pid()), "--fsize=0:");
    }

    public void freeDisk() {
        run("prlimit", "--pid", Long.toString(process.pid()), "--fsize=unlimited:");
    }

    /** How many lines of its log have held {@link #NO_ROOM}. */
    public long complaintsOfNoRoom() {
        return complaintsOfNoRoom.get();
    }

    @Override
    public String toString() {
        return "node" + index;
    }

    private Process launch() {
        try {
            Process started = launch.start();
            Waiting.inBackground("log-" + index, () -> copyLog(started));
            return started;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Through a pipe, so that a node whose disk is full can still say so. */
    private void copyLog(Process source) {
        try (BufferedReader lines = source.inputReader(UTF_8);
                Writer file = Files.newBufferedWriter(log, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.contains(NO_ROOM)) {
                    complaintsOfNoRoom.incrementAndGet();
                }
                file.append(line).append('\n').flush();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Does nothing to a process that has ended, whose id may be another's by now. */
    private void run(String... command) {
        if (!process.isAlive()) {
            return;
        }
        try {
            Process tool = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
            if (tool.onExit().join().exitValue() != 0 && process.isAlive()) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + output);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
