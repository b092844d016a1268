package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One GROUP BY over and over: through the server on a compacted table, then by plain DuckDB on that table's files. */
final class GroupByTrial {
    private static final String TABLE = "compacted";
    private static final int WARM_UP_RUNS = 5;
    private static final Pattern BASE_FILE = Pattern.compile("([^_]+)_[^_]+_(\\d+)\\.parquet");

    private GroupByTrial() {}

    static ObjectNode runOnForebay(Settings settings, Path folder) throws Exception {
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect()) {
            client.execute(StandardRows.createKeyed(TABLE, ""));
            try (RowFeed feed = new RowFeed(client, TABLE, StandardRows.DISTINCT)) {
                feed.sendUpTo(settings.keys());
            }
            client.execute("CALL flush('" + TABLE + "')");
            client.execute("CALL compact('" + TABLE + "')");
            Usage serverUsage = server.usage().fromNow();
            ObjectNode figures = measure(settings, () -> RegionTotals.ask(client, TABLE));
            serverUsage.addTo(figures);
            return figures;
        }
    }

    static ObjectNode runOnDuckDb(Settings settings, Path folder) throws Exception {
        String query = RegionTotals.query(latestBaseFiles(folder.resolve("data/warehouse/default/" + TABLE)).stream()
                .map(file -> "'" + file.toString().replace("'", "''") + "'")
                .collect(Collectors.joining(", ", "read_parquet([", "])")));
        Properties offline = new Properties();
        offline.setProperty("autoinstall_known_extensions", "false");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:", offline)) {
            return measure(settings, () -> ask(duckDb, query));
        }
    }

    private static ObjectNode measure(Settings settings, Callable<Set<RegionTotals.Total>> query) throws Exception {
        Set<RegionTotals.Total> expected = RegionTotals.expected(settings.keys());
        Usage usage = Usage.ofClient();
        for (int run = 0; run < WARM_UP_RUNS; run++) {
            RegionTotals.verify(query.call(), expected);
        }
        LongStream.Builder times = LongStream.builder();
        long began = System.nanoTime();
        while (System.nanoTime() - began < settings.duration().toNanos()) {
            long asked = System.nanoTime();
            Set<RegionTotals.Total> answer = query.call();
            times.add(System.nanoTime() - asked);
            RegionTotals.verify(answer, expected);
        }
        ObjectNode figures = Figures.ofLatencies(times.build().toArray()).put("rows_checked", settings.keys());
        usage.addTo(figures);
        return figures;
    }

    private static Set<RegionTotals.Total> ask(Connection duckDb, String query) throws SQLException {
        Set<RegionTotals.Total> totals = new HashSet<>();
        try (Statement statement = duckDb.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                totals.add(
                        new RegionTotals.Total(rows.getString(1), rows.getLong(2), rows.getLong(3), rows.getDouble(4)));
            }
        }
        return totals;
    }

    /** A background compaction may have left an older base file in a file group. */
    private static Collection<Path> latestBaseFiles(Path table) throws IOException {
        Map<String, Path> latest = new TreeMap<>();
        Map<String, String> instants = new HashMap<>();
        try (Stream<Path> files = Files.list(table)) {
            for (Path file : files.toList()) {
                Matcher name = BASE_FILE.matcher(file.getFileName().toString());
                if (name.matches() && name.group(2).compareTo(instants.getOrDefault(name.group(1), "")) > 0) {
                    instants.put(name.group(1), name.group(2));
                    latest.put(name.group(1), file);
                }
            }
        }
        return latest.values();
    }
}
