package dev.forebay.spark.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stock Spark with the shaded jar in {@code --jars} and nothing of Hudi or Hive, in a zone other than UTC. Its current catalog is {@code
 * forebay}. It starts with the first request. Options are keys and values in turn.
 */
public final class SparkProcess implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path ROOT = Path.of(System.getProperty("forebay.root"));
    private static final Path TARGET = ROOT.resolve("connectors/spark/target");
    private static final Path LOG = TARGET.resolve("spark.log");
    private static final Pattern HUDI_OR_HIVE = Pattern.compile("(?i)hudi|hoodie|hive");

    private final String url;
    private final Path folder;
    private Process process;

    SparkProcess(String url, Path folder) {
        this.url = url;
        this.folder = folder;
    }

    /** Each row's values, with a bar between them. A failure is a {@link Failure}. */
    public List<String> sql(String statement) {
        return request("sql", statement, "");
    }

    /** Runs the Dataset of the last {@link #sql} once more. */
    public List<String> again() {
        return request("again", "", "");
    }

    /** Summed over the plan of the last {@link #sql}. */
    public long metric(String name) {
        return Long.parseLong(request("metric", name, "").get(0));
    }

    /** Makes a temporary view of {@code spark.read.table}. */
    public void read(String view, String table, String... options) {
        request("read", table, view, options);
    }

    /** Gives a query's rows to {@code writeTo(table).append()}. */
    public void append(String query, String table) {
        request("append", query, table);
    }

    /** Makes a temporary view of {@code spark.readStream.table}. */
    public void readStream(String view, String table, String... options) {
        request("readStream", table, view, options);
    }

    /** Starts to write a streaming query to a table, and leaves it running. */
    public void startStream(String query, String table, String... options) {
        request("startStream", query, table, options);
    }

    /** Writes a streaming query to a table until it has all that was there when it began. */
    public void drainStream(String query, String table, String... options) {
        request("drainStream", query, table, options);
    }

    /** The rows that one of the {@link GuideExamples} gives. */
    public List<String> example(String name, Path checkpoint) {
        return request("example", name, checkpoint.toString());
    }

    /** {@code kill -9}. The next request starts another Spark. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    long heldArrowBytes() {
        return process == null ? 0 : Long.parseLong(request("held", url, "").get(0));
    }

    private List<String> request(String action, String text, String target, String... options) {
        ObjectNode request =
                JSON.createObjectNode().put("do", action).put("text", text).put("target", target);
        ObjectNode given = request.putObject("options");
        for (int i = 0; i < options.length; i += 2) {
            given.put(options[i], options[i + 1]);
        }
        try {
            if (process == null) {
                process = start();
            }
            process.outputWriter(UTF_8).append(request + "\n").flush();
            String line = process.inputReader(UTF_8).readLine();
            assertThat(line).as("Spark's answer; its log is " + LOG).isNotNull();
            JsonNode reply = JSON.readTree(line);
            if (reply.has("error")) {
                throw new Failure(text + "\n" + reply.get("error").asText());
            }
            return List.of(JSON.treeToValue(reply.get("rows"), String[].class));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Process start() throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        Files.readAllLines(ROOT.resolve("stock-spark/java.options")).stream()
                .filter(flag ->
                        flag.startsWith("-") && !HUDI_OR_HIVE.matcher(flag).find())
                .forEach(command::add);
        Stream<String> stock = Arrays.stream(Files.readString(ROOT.resolve("stock-spark/target/classpath"))
                        .split(File.pathSeparator))
                .filter(jar -> !HUDI_OR_HIVE
                        .matcher(Path.of(jar).getFileName().toString())
                        .find());
        Stream<String> driver = Stream.of(TARGET.resolve("test-classes").toString());
        command.addAll(List.of(
                "-Duser.timezone=Asia/Kathmandu",
                "-Djava.io.tmpdir=" + folder,
                "-Dspark.sql.datetime.java8API.enabled=true",
                "-Dspark.sql.catalog.forebay=dev.forebay.spark.ForebayCatalog",
                "-Dspark.sql.catalog.forebay.url=" + url,
                "-Dspark.sql.defaultCatalog=forebay",
                "-cp",
                Stream.concat(stock, driver).collect(Collectors.joining(File.pathSeparator)),
                "org.apache.spark.deploy.SparkSubmit",
                "--master=local[2]",
                "--jars=" + TARGET.resolve("forebay-spark-3.5.jar"),
                "--class=dev.forebay.spark.harness.SparkDriver",
                "spark-internal"));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(LOG.toFile()));
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return builder.start();
    }

    /** What Spark threw, with its stack trace as the message. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Failure(String message) {
            super(message);
        }
    }
}
