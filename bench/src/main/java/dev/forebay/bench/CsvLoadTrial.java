package dev.forebay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.model.value.Micros;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** One file of CSV, loaded by {@code forebay load} and converted to Parquet by DuckDB, in turns. */
final class CsvLoadTrial {
    private static final int ROUNDS = 3;

    private final Settings settings;
    private final Path folder;
    private final Path file;

    private CsvLoadTrial(Settings settings, Path folder) {
        this.settings = settings;
        this.folder = folder;
        file = folder.resolve("rows.csv");
    }

    static ObjectNode run(Settings settings, Path folder) throws Exception {
        return new CsvLoadTrial(settings, folder).measure();
    }

    private ObjectNode measure() throws Exception {
        writeFile();
        Digest expected = StandardRows.DISTINCT.digestOfAll(settings.keys());
        long[] created = new long[ROUNDS];
        long[] existing = new long[ROUNDS];
        long[] converted = new long[ROUNDS];
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect()) {
            for (int round = 0; round < ROUNDS; round++) {
                converted[round] = convert();
                created[round] = load(server);
                checkAndDrop(client, expected);
                client.execute("CREATE TABLE loaded (" + StandardRows.COLUMNS + ")");
                existing[round] = load(server);
                checkAndDrop(client, expected);
            }
        }
        ObjectNode figures = Figures.create();
        figures.set("new_table", figuresOf(created));
        figures.set("existing_table", figuresOf(existing));
        figures.set("duckdb", figuresOf(converted));
        return figures;
    }

    private ObjectNode figuresOf(long[] nanos) throws IOException {
        return Figures.ofLatencies(nanos)
                .retain("samples", "p50_ms", "max_ms")
                .put("rows_checked", settings.keys())
                .put("file_mb", Files.size(file) / 1_000_000);
    }

    private void writeFile() throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(StandardRows.COLUMNS.replaceAll(" [A-Z]+| ", "") + "\n");
            for (long n = 0; n < settings.keys(); n++) {
                out.write(StandardRows.DISTINCT.id(n) + "," + n + "," + StandardRows.quantity(n) + ","
                        + new BigDecimal(StandardRows.amount(n)).toPlainString() + ","
                        + Micros.toInstant(StandardRows.createdMicros(n)));
                for (int column = 0; column < 3; column++) {
                    out.write("," + new String(StandardRows.text(n, column), UTF_8));
                }
                out.write('\n');
            }
        }
    }

    /** From the launch of the command to its exit. */
    private long load(ServerProcess server) throws IOException, InterruptedException {
        Path log = folder.resolve("load.log");
        String launcher = settings.home().resolve("bin/forebay").toString();
        long began = System.nanoTime();
        Process load = new ProcessBuilder(launcher, "load", "loaded", file.toString(), "--url", server.url())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (load.waitFor() != 0) {
            throw new IllegalStateException("The load failed:\n" + TrialRunner.tail(log));
        }
        return System.nanoTime() - began;
    }

    /** The flush is waited for, so that it does not run into the next measurement. */
    private static void checkAndDrop(ForebayClient client, Digest expected) {
        client.execute("CALL flush('loaded')");
        Digest found = Digest.EMPTY;
        try (Result rows = client.query("SELECT * REPLACE (quantity::INTEGER AS quantity) FROM loaded")) {
            while (rows.next()) {
                found = found.plus(Digest.of(rows.batch()));
            }
        }
        found.verify(expected);
        client.execute("DROP TABLE loaded");
    }

    private long convert() throws SQLException {
        Properties offline = new Properties();
        offline.setProperty("autoinstall_known_extensions", "false");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:", offline);
                Statement statement = duckDb.createStatement()) {
            long began = System.nanoTime();
            int rows = statement.executeUpdate(
                    "COPY (FROM read_csv(%s)) TO %s".formatted(literal(file), literal(folder.resolve("rows.parquet"))));
            long nanos = System.nanoTime() - began;
            if (rows != settings.keys()) {
                throw new IllegalStateException("DuckDB converted %d rows of %d".formatted(rows, settings.keys()));
            }
            return nanos;
        }
    }

    private static String literal(Path path) {
        return "'" + path.toString().replace("'", "''") + "'";
    }
}
