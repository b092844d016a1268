package dev.forebay.bench.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.measure.Usage;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Stock Spark with stock Hudi, in a process of its own. */
public final class SparkProcess implements AutoCloseable {
    private final ObjectMapper json = new ObjectMapper();
    private final Path log;
    private final Process process;
    private final Writer requests;
    private final BufferedReader replies;

    public SparkProcess(Settings settings, Path folder) throws IOException, InterruptedException {
        this(settings, folder, "", List.of());
    }

    private SparkProcess(Settings settings, Path folder, String moreJars, List<String> flags)
            throws IOException, InterruptedException {
        Path module = settings.home().resolve("stock-spark");
        log = folder.resolve("spark.log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + module.resolve("java.options"),
                "-XX:TieredStopAtLevel=4",
                "-Dspark.master=local[2]"));
        command.addAll(flags);
        command.addAll(List.of(
                "-cp",
                Checkout.classPathOf("stock-spark", settings, log) + moreJars,
                module.resolve("SparkShell.java").toString()));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        process = builder.start();
        requests = process.outputWriter(UTF_8);
        replies = process.inputReader(UTF_8);
    }

    /** With the connector as the checkout has it now, and a catalog {@code forebay} that has these options. */
    public static SparkProcess withConnector(Settings settings, Path folder, Map<String, String> options)
            throws IOException, InterruptedException {
        Checkout.maven(
                settings,
                folder.resolve("maven.log"),
                "-Dunchecked",
                "-P-notices",
                "-pl",
                "connectors/spark",
                "-am",
                "process-classes");
        List<String> flags = new ArrayList<>(List.of("-Dspark.sql.catalog.forebay=dev.forebay.spark.ForebayCatalog"));
        options.forEach((name, value) -> flags.add("-Dspark.sql.catalog.forebay.%s=%s".formatted(name, value)));
        return new SparkProcess(
                settings,
                folder,
                File.pathSeparator + settings.home().resolve("connectors/spark/target/forebay-spark-3.5.jar"),
                flags);
    }

    /** Makes a view show a Hudi table, or a folder of Parquet files, as it is now. */
    public void open(String view, String format, Path table) throws IOException {
        sql("CREATE OR REPLACE TEMPORARY VIEW %s USING %s OPTIONS (path '%s')"
                .formatted(view, format, table.toString().replace("\\", "\\\\").replace("'", "\\'")));
    }

    /** Each row's values, with a bar between them. */
    public List<String> sql(String statement) throws IOException {
        return List.of(json.treeToValue(ask(Map.of("sql", statement)).get("rows"), String[].class));
    }

    /** Returns once Hudi has committed the query's rows. With no option but {@code path}, they are upserts. */
    public void write(String query, Map<String, String> options) throws IOException {
        ask(Map.of("sql", query, "options", options));
    }

    public Usage usage() {
        return Usage.sinceLaunch("spark", process.toHandle());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private JsonNode ask(Map<String, Object> request) throws IOException {
        requests.write(json.writeValueAsString(request) + "\n");
        requests.flush();
        String reply = replies.readLine();
        if (reply == null || json.readTree(reply).has("error")) {
            throw new IllegalStateException("Spark failed:\n" + (reply == null ? Output.tail(log) : reply));
        }
        return json.readTree(reply);
    }
}
