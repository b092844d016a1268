import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.client.ForebayClient;
import dev.forebay.sql.Scripts;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the files beside it, in order, each in its engine. The arguments are a scratch folder and a port for the server. */
public final class Tour {
    private static final Path ROOT = Path.of(System.getProperty("forebay.root"));
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String CAUGHT_UP = """
            SELECT (SELECT count(*) FROM shop.order_events WHERE cents > 0) = (SELECT sum(orders) FROM shop.city_totals)
               AND (SELECT sum(amount) FROM shop.orders) = (SELECT sum(amount) FROM shop.city_totals) AS done""";

    private final Path folder;
    private final String port;
    private final String url;
    private final ForebayClient client;

    private Tour(Path folder, String port) {
        this.folder = folder;
        this.port = port;
        url = "http://127.0.0.1:" + port;
        client = ForebayClient.connect(url);
    }

    public static void main(String[] arguments) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(Tour::stopChildren));
        try {
            new Tour(Path.of(arguments[0]), arguments[1]).run();
        } catch (IOException failure) {
            System.err.println(failure.getMessage());
            System.exit(1);
        }
        System.exit(0);
    }

    private void run() throws IOException, InterruptedException {
        startServer();
        Process flink = start("flink", "bin/engine", "flink", url);
        submit(flink, "flink/tables.sql");
        submit(flink, "flink/first-orders.sql");
        submit(flink, "flink/layers.sql");
        awaitLayers();
        runSpark();
        submit(flink, "flink/more-orders.sql");
        awaitLayers();
        runSpark("spark/correction.sql", "spark/monthly.sql");
        awaitLayers();
        Process presto = start("presto", "bin/engine", "presto", url);
        List<String> dashboard = submit(presto, "presto/dashboard.sql");
        System.out.println("city|orders|amount|best_month|invoices");
        dashboard.forEach(System.out::println);
    }

    /** Waits for this very process to say that it serves, so that nothing is written to another that has the port. */
    private void startServer() throws IOException, InterruptedException {
        Process server = start("server", "bin/forebay", "server", "--data", "data", "--port", port);
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!Files.readString(folder.resolve("server.log")).contains("Ready at " + url)) {
            if (!server.isAlive() || Instant.now().isAfter(deadline)) {
                throw new IOException("The server did not start: " + Files.readString(folder.resolve("server.log")));
            }
            Thread.sleep(100);
        }
    }

    /** Gives the rows of the file's last statement. */
    private List<String> submit(Process engine, String file) throws IOException {
        System.out.println("== " + file);
        Writer requests = engine.outputWriter(UTF_8);
        List<String> rows = List.of();
        for (String statement : Scripts.split(Files.readString(example(file)))) {
            requests.write(JSON.writeValueAsString(Map.of("sql", statement)) + "\n");
            requests.flush();
            String line = engine.inputReader(UTF_8).readLine();
            JsonNode reply =
                    line == null ? JSON.createObjectNode().put("error", "The engine ended") : JSON.readTree(line);
            if (reply.has("error")) {
                throw new IOException(statement + "\n" + reply.get("error").asText());
            }
            rows = List.of(JSON.treeToValue(reply.get("rows"), String[].class));
        }
        return rows;
    }

    private void runSpark(String... files) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(
                List.of("spark", url, example("spark/BatchJobs.java").toString()));
        for (String file : files) {
            System.out.println("== " + file);
            arguments.add(example(file).toString());
        }
        System.out.println("== spark/BatchJobs.java");
        Process spark = start("spark", "bin/engine", arguments.toArray(String[]::new));
        spark.inputReader(UTF_8).lines().forEach(System.out::println);
        if (spark.waitFor() != 0) {
            throw new IOException("Spark failed");
        }
    }

    private void awaitLayers() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!Boolean.TRUE.equals(client.query(CAUGHT_UP).toList().get(0).get("done"))) {
            if (Instant.now().isAfter(deadline)) {
                throw new IOException("Flink's jobs did not catch up");
            }
            Thread.sleep(200);
        }
        String totals = "SELECT sum(orders) || ' orders, worth ' || sum(amount) AS line FROM shop.city_totals";
        System.out.println("The application layer has "
                + client.query(totals).toList().get(0).get("line"));
    }

    private Process start(String name, String script, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(ROOT.resolve(script).toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        folder.resolve(name + ".log").toFile()))
                .start();
    }

    private static Path example(String file) {
        return ROOT.resolve("examples").resolve(file);
    }

    private static void stopChildren() {
        List<ProcessHandle> children = ProcessHandle.current().descendants().toList();
        children.forEach(ProcessHandle::destroyForcibly);
        children.forEach(child -> child.onExit().join());
    }
}
