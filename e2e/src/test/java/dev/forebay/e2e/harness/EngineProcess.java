package dev.forebay.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An engine in a process of its own, which answers each line of JSON with another. */
public final class EngineProcess implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path log;
    private final Process process;
    private final Writer requests;
    private final BufferedReader replies;

    public EngineProcess(ProcessBuilder command, Path log) {
        this.log = log;
        try {
            process = command.redirectError(log.toFile()).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        requests = process.outputWriter(UTF_8);
        replies = process.inputReader(UTF_8);
    }

    /** Flink, Spark or Presto with its connector, as {@code bin/engine} starts it. It logs to {@code e2e/target}. */
    public static EngineProcess start(String engine, String url, Path folder, String... jvmFlags) {
        List<String> command =
                new ArrayList<>(List.of(Launcher.ROOT.resolve("bin/engine").toString(), engine, url));
        command.addAll(List.of(jvmFlags));
        return new EngineProcess(
                new ProcessBuilder(command).directory(folder.toFile()),
                Launcher.ROOT.resolve("e2e/target/%s-%s.log".formatted(engine, folder.getFileName())));
    }

    /** Each row's values, with a bar between them. */
    public List<String> sql(String statement) {
        return rows(statement, Map.of("sql", statement));
    }

    /** The message with which a statement fails. */
    public String refusal(String statement) {
        JsonNode reply = exchange(Map.of("sql", statement));
        assertThat(reply.has("error"))
                .as("%s is refused, but gave %s", statement, reply)
                .isTrue();
        return reply.get("error").asText();
    }

    public List<String> rows(String description, Map<String, Object> request) {
        JsonNode reply = exchange(request);
        if (reply.has("error")) {
            throw new AssertionError(description + "\n" + reply.get("error").asText());
        }
        return List.of(JSON.convertValue(reply.get("rows"), String[].class));
    }

    public long pid() {
        return process.pid();
    }

    /** The standard error so far. */
    public String log() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    private JsonNode exchange(Map<String, Object> request) {
        try {
            requests.write(JSON.writeValueAsString(request) + "\n");
            requests.flush();
            String line = replies.readLine();
            assertThat(line).as("the engine's answer; its log is " + log).isNotNull();
            return JSON.readTree(line);
        } catch (IOException e) {
            throw new UncheckedIOException("The engine's log is " + log, e);
        }
    }
}
