package dev.forebay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Stock Spark with stock Hudi, in a process of its own. */
final class SparkProcess implements AutoCloseable {
    private final ObjectMapper json = new ObjectMapper();
    private final Path log;
    private final Process process;
    private final Writer requests;
    private final BufferedReader replies;

    SparkProcess(Settings settings, Path folder) throws IOException, InterruptedException {
        Path module = settings.home().resolve("stock-spark");
        log = folder.resolve("spark.log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + module.resolve("java.options"),
                        "-XX:TieredStopAtLevel=4",
                        "-Dspark.master=local[2]",
                        "-cp",
                        classpath(settings.home(), module),
                        module.resolve("SparkShell.java").toString())
                .directory(folder.toFile())
                .redirectError(log.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        process = builder.start();
        requests = process.outputWriter(UTF_8);
        replies = process.inputReader(UTF_8);
    }

    /** Makes a view show a Hudi table as it is now. */
    void open(String view, Path table) throws IOException {
        ask(Map.of(
                "sql",
                "CREATE OR REPLACE TEMPORARY VIEW %s USING hudi OPTIONS (path '%s')"
                        .formatted(view, table.toString().replace("\\", "\\\\").replace("'", "\\'"))));
    }

    /** Returns once the query's rows are committed. */
    void upsert(Path table, String query) throws IOException {
        ask(Map.of("sql", query, "options", Map.of("path", table.toString())));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private void ask(Map<String, Object> request) throws IOException {
        requests.write(json.writeValueAsString(request) + "\n");
        requests.flush();
        String reply = replies.readLine();
        if (reply == null || json.readTree(reply).has("error")) {
            throw new IllegalStateException("Spark failed:\n" + (reply == null ? TrialRunner.tail(log) : reply));
        }
    }

    private String classpath(Path home, Path module) throws IOException, InterruptedException {
        Path listed = module.resolve("target/classpath");
        if (!Files.exists(listed)) {
            Process maven = new ProcessBuilder("mvn", "-B", "-q", "-pl", "stock-spark", "generate-test-resources")
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            if (maven.waitFor() != 0) {
                throw new IllegalStateException("Maven could not fetch Spark:\n" + TrialRunner.tail(log));
            }
        }
        return Files.readString(listed);
    }
}
