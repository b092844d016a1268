import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * A Flink cluster on loopback and a SQL client in one process, whose current catalog is the Forebay at the URL in its
 * argument. It takes a request on each line, answers each with a line of JSON, and ends with its input.
 *
 * <p>A request is a JSON object with {@code sql}, or with a job's id as {@code cancel} or {@code await}. Statements run in
 * batch mode until {@code SET 'execution.runtime-mode' = 'streaming'}, and each mode has its own temporary tables,
 * which a RESET drops. An INSERT waits for its job, unless {@code table.dml-sync} is set to false: then its one
 * row is the job's id.
 */
public final class FlinkShell {
    private static final String MODE = "execution.runtime-mode";
    private static final String SYNC = "table.dml-sync";
    private static final Pattern SETTING = Pattern.compile("(?i)(?:RE)?SET\\s+'([^']*)'(?:\\s*=\\s*'([^']*)')?");

    private final String url;
    private final MiniCluster cluster;
    private final Map<String, String> defaults = new HashMap<>();
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, TableEnvironment> sessions = new HashMap<>();
    private final Map<String, JobClient> jobs = new HashMap<>();

    private FlinkShell(String url, MiniCluster cluster) {
        this.url = url;
        this.cluster = cluster;
        int restPort = cluster.getRestAddress().join().getPort();
        defaults.putAll(Map.of(MODE, "batch", SYNC, "true", "parallelism.default", "1"));
        defaults.putAll(Map.of("execution.target", "remote", "rest.address", "127.0.0.1", "rest.port", "" + restPort));
        defaults.put("restart-strategy.type", "none");
        settings.putAll(defaults);
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        int status = 1;
        try (MiniCluster cluster = cluster()) {
            cluster.start();
            new FlinkShell(arguments[0], cluster).serve(replies);
            status = 0;
        } catch (Throwable failure) {
            failure.printStackTrace();
        }
        System.exit(status);
    }

    private static MiniCluster cluster() {
        Map<String, String> settings = new HashMap<>();
        for (String key : List.of(
                "rest.address",
                "rest.bind-address",
                "jobmanager.bind-host",
                "jobmanager.rpc.address",
                "taskmanager.bind-host",
                "taskmanager.host")) {
            settings.put(key, "127.0.0.1");
        }
        settings.put("rest.bind-port", "0");
        settings.put("taskmanager.memory.managed.size", "2g");
        settings.put("taskmanager.memory.network.min", "256m");
        settings.put("taskmanager.memory.network.max", "256m");
        return new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings))
                .setNumSlotsPerTaskManager(16)
                .build());
    }

    private void serve(PrintStream replies) throws IOException {
        ObjectMapper json = new ObjectMapper();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(json.writeValueAsString(answer(json.readTree(line))));
        }
    }

    private Map<String, Object> answer(JsonNode request) {
        try {
            if (request.has("sql")) {
                return Map.of("rows", run(request.get("sql").asText().strip()));
            }
            if (request.has("cancel")) {
                JobClient job = jobs.get(request.get("cancel").asText());
                job.cancel().get();
                job.getJobExecutionResult()
                        .handle((result, cancelled) -> result)
                        .get();
            } else {
                jobs.get(request.get("await").asText()).getJobExecutionResult().get();
            }
            return Map.of("rows", List.of());
        } catch (Throwable failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }

    private List<String> run(String statement) throws Exception {
        Matcher setting = SETTING.matcher(statement);
        if (setting.matches()) {
            settings.compute(
                    setting.group(1), (key, old) -> setting.group(2) == null ? defaults.get(key) : setting.group(2));
            if (setting.group(2) == null) {
                // A session never forgets a setting that one of its jobs has had.
                sessions.clear();
            }
            return List.of();
        }
        TableEnvironment session = sessions.computeIfAbsent(settings.get(MODE), this::open);
        settings.forEach(session.getConfig()::set);
        TableResult result = session.executeSql(statement);
        if (settings.get(SYNC).equals("false")
                && result.getJobClient().isPresent()
                && !statement.matches("(?is)SELECT.*")) {
            return List.of(watch(result.getJobClient().get()));
        }
        List<String> rows = new ArrayList<>();
        try (CloseableIterator<Row> found = result.collect()) {
            found.forEachRemaining(row -> rows.add(fields(row, "|")));
        }
        return rows;
    }

    /** Flink logs a job's failure only below the level of a warning. */
    private String watch(JobClient job) {
        jobs.put(job.getJobID().toString(), job);
        cluster.requestJobResult(job.getJobID())
                .thenAccept(result -> result.getSerializedThrowable().ifPresent(Throwable::printStackTrace));
        return job.getJobID().toString();
    }

    private TableEnvironment open(String mode) {
        Map<String, String> root = new HashMap<>(defaults);
        root.put(MODE, mode);
        TableEnvironment session = TableEnvironment.create(Configuration.fromMap(root));
        session.executeSql("CREATE CATALOG forebay WITH ('type' = 'forebay', 'url' = '" + url + "')");
        session.executeSql("USE CATALOG forebay");
        return session;
    }

    private static String fields(Row row, String separator) {
        return IntStream.range(0, row.getArity())
                .mapToObj(field -> text(row.getField(field)))
                .collect(Collectors.joining(separator));
    }

    private static String text(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        if (value instanceof Object[] elements) {
            return Arrays.stream(elements).map(FlinkShell::text).toList().toString();
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> text(entry.getKey()) + "=" + text(entry.getValue()))
                    .sorted()
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        return value instanceof Row row ? "(" + fields(row, ", ") + ")" : String.valueOf(value);
    }
}
