package dev.forebay.e2e.spark;

import dev.forebay.e2e.harness.EngineProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Stock Spark with stock Hudi, in a process that holds nothing of Forebay. */
public final class StockSpark implements AutoCloseable {
    private static final Path MODULE = Path.of(System.getProperty("forebay.root"), "stock-spark");

    private final EngineProcess process;

    /** Gives every test the same Spark, since one takes many seconds to start. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == StockSpark.class;
        }

        @Override
        public StockSpark resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(
                            StockSpark.class, type -> new StockSpark("spark.log", List.of()), StockSpark.class);
        }
    }

    /** @param moreSettings system properties, as name=value */
    public StockSpark(String logName, List<String> moreSettings) {
        try {
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "@" + MODULE.resolve("java.options"),
                    "-cp",
                    Files.readString(MODULE.resolve("target/classpath"))));
            moreSettings.forEach(setting -> command.add("-D" + setting));
            command.add(MODULE.resolve("SparkShell.java").toString());
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(MODULE.resolve("target").toFile());
            builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
            process = new EngineProcess(builder, MODULE.resolve("target").resolve(logName));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each row's values, with a bar between them. */
    public List<String> sql(String statement) {
        return process.sql(statement);
    }

    /** Appends a query's rows to a Hudi table as a DataFrame. The options are keys and values in turn. */
    public void write(String location, String query, String... options) {
        Map<String, String> all = new HashMap<>(Map.of("path", location));
        for (int i = 0; i < options.length; i += 2) {
            all.put(options[i], options[i + 1]);
        }
        process.rows(query, Map.of("sql", query, "options", all));
    }

    /** Makes the view {@code lake} show a Hudi table as it is now. Each option is a key and a value in quotes. */
    public StockSpark open(String location, String... options) {
        sql("CREATE OR REPLACE TEMPORARY VIEW lake USING hudi OPTIONS (path '%s'%s)"
                .formatted(
                        location,
                        Arrays.stream(options).map(option -> ", " + option).collect(Collectors.joining())));
        return this;
    }

    @Override
    public void close() {
        process.close();
    }
}
