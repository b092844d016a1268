package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.split.FileAccess;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Filter.Operator;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever has happened to a table, a plan gives the rows that SELECT gives. */
class ReadPlanModelTest {
    private static final int STEPS = 30;
    private static final int KEYS = 40;

    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final PlannedRows rows = new PlannedRows(SERVER.client());
    private final List<Instant> times = new ArrayList<>();
    /** Plans whose pins are given up at once, with the rows that they gave then. */
    private final Map<ReadPlan, List<String>> released = new LinkedHashMap<>();

    private Random random;
    private String name;

    @ParameterizedTest(name = "seed {0}: {1} {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1 | , PRIMARY KEY (k))                         | 'shards' = '2', 'buckets' = '4'
            2 | , PRIMARY KEY (k))                         | 'shards' = '1', 'buckets' = '1', 'ordering' = 'o'
            3 | , PRIMARY KEY (k, p)) PARTITIONED BY (p)   | 'shards' = '1', 'buckets' = '2', 'ordering' = 'o'
            4 | ) PARTITIONED BY (p)                       | 'shards' = '2'
            """)
    void aPlanGivesWhatSelectGives(long seed, String layout, String options) {
        random = new Random(seed);
        name = "model" + seed;
        run("CREATE TABLE %s (k INT, p VARCHAR, o INT, v INT " + layout + " WITH ('flush.interval' = '1d', " + options
                + ")");
        for (int step = 0; step < STEPS; step++) {
            change();
            check();
        }
        released.forEach(
                (plan, then) -> assertThat(rows.of(plan, FileAccess.LOCAL)).isEqualTo(then));
    }

    private void change() {
        boolean keyed = table().isKeyed();
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> run("CALL flush('%s')");
            case 3, 4 -> {
                run("CALL flush('%s')");
                run("CALL compact('%s')");
            }
            case 5, 6 -> run("DELETE FROM %s WHERE k %% 4 = " + random.nextInt(4));
            case 7 -> run("INSERT OVERWRITE %s (k, p, o, v) " + someRows(4));
            case 8 -> alter();
            case 11 -> run(keyed ? "CALL rescale('%s', 8)" : "CALL flush('%s')");
            case 9 -> SERVER.node().checkpoint();
            case 10 ->
                run(keyed ? "INSERT INTO %s (k, p, o, v) " + someRows(1) : "UPDATE %s SET v = v + 1 WHERE k < 10");
            default -> run("INSERT INTO %s (k, p, o, v) " + someRows(30));
        }
        times.add(Instant.now());
    }

    private void alter() {
        TableDefinition table = table();
        if (table.findColumn("extra").isEmpty()) {
            run("ALTER TABLE %s ADD COLUMN extra VARCHAR");
            run("UPDATE %s SET extra = 'e' || k WHERE k < 20");
        } else if (table.column("v").type() == ColumnType.Scalar.INTEGER) {
            run("ALTER TABLE %s ALTER COLUMN v TYPE BIGINT");
        } else {
            run("ALTER TABLE %s DROP COLUMN extra");
        }
    }

    private String someRows(int count) {
        // The last two partitions share a folder.
        List<String> partitions = List.of("a", "b/c", "", "__HIVE_DEFAULT_PARTITION__");
        return IntStream.range(0, count)
                .mapToObj(row -> "(%d, '%s', %d, %s)"
                        .formatted(
                                random.nextInt(KEYS),
                                partitions.get(random.nextInt(partitions.size())),
                                random.nextInt(6),
                                random.nextInt(5) == 0 ? "NULL" : random.nextInt(100)))
                .collect(Collectors.joining(", ", "VALUES ", ""));
    }

    private void check() {
        ReadRequest all = ReadRequest.snapshot(table());
        ReadPlan plan = SERVER.client().plans().plan(all);
        SERVER.client().plans().release(plan.lease());
        released.put(plan, rows.of(plan, FileAccess.LOCAL));
        PlannedRows.assertSameRows(released.get(plan), rows.of("SELECT * FROM " + name), "all rows");

        int number = random.nextInt(KEYS);
        List<Map.Entry<String, Filter>> filters = List.of(
                Map.entry("k = " + number, Filter.equal("k", number)),
                Map.entry("k < " + number, Filter.of("k", Operator.LESS, number)),
                Map.entry("p = ''", Filter.equal("p", "")),
                Map.entry("v > " + 2 * number, Filter.of("v", Operator.GREATER, 2 * number)),
                Map.entry("v IS NULL", Filter.of("v", Operator.IS_NULL)),
                Map.entry("o <= 2", Filter.of("o", Operator.LESS_OR_EQUAL, 2)));
        Map.Entry<String, Filter> filter = filters.get(random.nextInt(filters.size()));
        List<Filter> where = List.of(filter.getValue());
        Instant time = times.get(random.nextInt(times.size()));
        switch (random.nextInt(3)) {
            case 0 ->
                rows.assertSame(
                        all.select(List.of("v", "k")).where(where),
                        "SELECT v, k FROM %s WHERE %s".formatted(name, filter.getKey()));
            case 1 ->
                rows.assertSame(
                        all.at(new ReadRequest.AtTime(time)),
                        "SELECT * FROM %s AT (TIMESTAMP => '%s')".formatted(name, time.truncatedTo(ChronoUnit.MICROS)));
            default ->
                rows.assertSame(
                        ReadRequest.changes(table(), Start.Named.EARLIEST, Start.Named.LATEST)
                                .where(where)
                                .withSplitBytes(4000),
                        "SELECT * FROM %s$changes WHERE %s".formatted(name, filter.getKey()));
        }
    }

    private TableDefinition table() {
        return SERVER.client().table(name);
    }

    private void run(String statement) {
        SERVER.client().execute(statement.formatted(name));
    }
}
