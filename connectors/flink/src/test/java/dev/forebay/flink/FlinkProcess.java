package dev.forebay.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Stock Flink with the shaded jar, in a zone other than UTC. It starts with the first request. */
final class FlinkProcess implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path ROOT = Path.of(System.getProperty("forebay.root"));
    private static final Path STOCK = ROOT.resolve("stock-flink");
    private static final Path TARGET = ROOT.resolve("connectors/flink/target");

    private final String version;
    private final String url;
    private final Path folder;
    private final Path log;
    private final Set<String> changedSettings = new HashSet<>();
    private final Set<String> jobs = new HashSet<>();
    private Process process;

    FlinkProcess(String version, String url, Path folder) throws IOException {
        this.version = version;
        this.url = url;
        this.folder = folder;
        log = Files.writeString(TARGET.resolve("flink-" + version + ".log"), "");
    }

    /** Each row's values, with a bar between them. A failure is an {@link IllegalStateException} with Flink's stack trace. */
    List<String> sql(String statement) {
        return request("sql", statement);
    }

    void set(String key, Object value) {
        changedSettings.add(key);
        sql("SET '%s' = '%s'".formatted(key, value));
    }

    void useStreaming() {
        set("execution.runtime-mode", "streaming");
    }

    /** Starts an INSERT, and gives its job's id. */
    String submit(String statement) {
        set("table.dml-sync", false);
        String job = sql(statement).get(0);
        set("table.dml-sync", true);
        jobs.add(job);
        return job;
    }

    /** Waits for a job's end, and throws its failure. */
    void awaitEnd(String job) {
        jobs.remove(job);
        request("await", job);
    }

    void cancel(String job) {
        jobs.remove(job);
        request("cancel", job);
    }

    /** Cancels the jobs, and gives the settings their defaults. */
    void tidy() {
        List.copyOf(changedSettings).forEach(key -> sql("RESET '" + key + "'"));
        changedSettings.clear();
        List.copyOf(jobs).forEach(this::cancel);
    }

    String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** {@code kill -9}. The next request starts another Flink. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
        jobs.clear();
    }

    private List<String> request(String field, String text) {
        try {
            if (process == null) {
                process = start();
            }
            process.outputWriter(UTF_8)
                    .append(JSON.createObjectNode().put(field, text) + "\n")
                    .flush();
            String line = process.inputReader(UTF_8).readLine();
            assertThat(line).as("Flink's answer; its log is " + log).isNotNull();
            JsonNode reply = JSON.readTree(line);
            if (reply.has("error")) {
                throw new IllegalStateException(reply.get("error").asText());
            }
            return List.of(JSON.treeToValue(reply.get("rows"), String[].class));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Process start() throws IOException {
        String stock = Files.readString(STOCK.resolve(version).resolve("target/classpath"));
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + STOCK.resolve("java.options"),
                        "-Duser.timezone=Asia/Kathmandu",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        stock + File.pathSeparator + TARGET.resolve("forebay-flink.jar"),
                        STOCK.resolve("FlinkShell.java").toString(),
                        url)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
    }
}
