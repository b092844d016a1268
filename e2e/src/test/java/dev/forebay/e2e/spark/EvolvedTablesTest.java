package dev.forebay.e2e.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.table.TableName;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import dev.forebay.node.WorkerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stock Spark sees altered tables as we do. The node runs without a worker, so that old files stay until a test is ready. */
@Tag("slow")
@ExtendWith(StockSpark.Shared.class)
class EvolvedTablesTest {
    private static final String BY_ID = "'hoodie.schema.on.read.enable' 'true'";
    private static final String NESTED_VECTORS = "spark.sql.parquet.enableNestedColumnVectorizedReader";

    private StockSpark spark;
    private NodeSettings settings;
    private Node node;

    /** What the rows of the first schema version lie in. */
    enum Files {
        LOGS,
        BASE_FILES,
        APPENDED
    }

    @BeforeEach
    void open(StockSpark shared, @TempDir Path data) {
        spark = shared;
        settings = NodeSettings.in(data);
        node = Node.open(settings);
    }

    @AfterEach
    void close() {
        node.close();
    }

    @ParameterizedTest
    @EnumSource
    void namesPassBetweenColumnsInFilesOfEveryAge(Files files) {
        create(files, "a VARCHAR, b VARCHAR, s STRUCT(x INT)", "(1, 'a1', 'b1', {x: 1}), (2, 'a2', 'b2', NULL)");
        alter("ADD COLUMN c INT");
        insert("(3, 'a3', 'b3', {x: 3}, 3)");
        assertSame("SELECT id, a, b, s.x, c FROM %s");

        alter("DROP COLUMN b", "RENAME COLUMN a TO b");
        insert("(4, 'a4', {x: 4}, 4)");
        alter("ADD COLUMN a VARCHAR", "RENAME COLUMN s TO r", "RENAME COLUMN c TO \"C\"");
        insert("(5, 'a5', {x: 5}, 5, 'new')");
        String query = "SELECT id, a, b, r.x, c FROM %s";
        assertThat(assertSame(query, BY_ID)).contains("1|null|a1|1|null", "3|null|a3|3|3", "5|new|a5|5|5");
        assertThat(assertSame(query + " WHERE b = 'a2' OR a IS NOT NULL", BY_ID))
                .hasSize(2);

        rewriteInTheBackground();
        assertSame(query);
        assertSame(query, BY_ID);
    }

    @ParameterizedTest
    @EnumSource
    void widenedValuesAreTheSameForBoth(Files files) {
        create(files, "i INT, j INT, k BIGINT, d DECIMAL(5,2), e DECIMAL(9,2), f FLOAT, t TINYINT", """
                (1, -2147483648, 2147483647, -9223372036854775807, -999.99, 0.01, 1.1, -128),
                (2, 7, -1, 5, 0.5, -9999999.99, 123456789, 127), (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
                (4, 0, 0, 0, 0, 0, 250.046875, 0), (5, 0, 0, 0, 0, 0, 1e-45, 0), (6, 0, 0, 0, 0, 0, 3.4028235e38, 0)""");
        Stream.of(
                        "id TYPE BIGINT",
                        "i TYPE BIGINT",
                        "j TYPE DOUBLE",
                        "k TYPE DECIMAL(22,3)",
                        "d TYPE DECIMAL(30,5)",
                        "e TYPE DECIMAL(12,2)",
                        "f TYPE DOUBLE",
                        "t TYPE DECIMAL(4,1)")
                .forEach(change -> alter("ALTER COLUMN " + change));
        insert("(5000000000, 5000000000, 0.1, 0.001, 0.00001, 1234567890.12, 0.123456789012, 0.5)");
        String query = "SELECT id, i, j, k, d, e, f, t FROM %s";
        assertSame("SELECT count(*) FROM %s", BY_ID);
        List<String> before = assertSame(query, BY_ID);
        assertThat(before).contains("1|-2147483648|2.147483647E9|-9223372036854775807.000|-999.99000|0.01|1.1|-128.0");

        rewriteInTheBackground();
        assertThat(assertSame(query)).containsExactlyInAnyOrderElementsOf(before);
    }

    @ParameterizedTest
    @EnumSource
    void nestedValuesWiden(Files files) {
        create(
                files,
                "l FLOAT[], m MAP(VARCHAR, INT), s STRUCT(x INT)",
                "(1, [1.1, NULL], MAP {'k': 1}, {x: 1}), (2, NULL, NULL, NULL)");
        alter(
                "ALTER COLUMN l TYPE DOUBLE[]",
                "ALTER COLUMN m TYPE MAP(VARCHAR, BIGINT)",
                "ALTER COLUMN s TYPE STRUCT(x BIGINT)");
        String query = "SELECT id, array_contains(l, CAST(1.1 AS DOUBLE)), m['k'], s.x, s IS NULL FROM %s";

        spark.sql("SET " + NESTED_VECTORS + "=false");
        try {
            assertThat(assertSame(query, BY_ID)).contains("1|true|1|1|false");
        } finally {
            spark.sql("RESET " + NESTED_VECTORS);
        }

        rewriteInTheBackground();
        assertSame(query);
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeSurvivesARenameInAPartitionedTable(Files files) {
        sql("""
        CREATE TABLE t (id INT, day DATE, a TIMESTAMP, z TIMESTAMPTZ, d DECIMAL(30,2), b BLOB, u UUID, o BOOLEAN,
          m MAP(INT, STRUCT(x TIMESTAMP[])) %s) PARTITIONED BY (day)""".formatted(files == Files.APPENDED ? "" : ", PRIMARY KEY (id, day)"));
        fill(files, """
        (1, '2026-01-01', '2026-01-02 03:04:05.678', '2026-01-02 03:04:05Z', 1.5, 'x', uuid(), true,
          MAP {1: {x: [TIMESTAMP '2026-01-02 03:04:05']}}), (2, '2026-01-02', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (3, '2026-01-02', NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
        sql("DELETE FROM t WHERE id = 3");
        sql("CALL flush('t')");
        List<String> before = stock().sql("SELECT id, day, a, z, d, hex(b), u, o, m FROM lake");
        Stream.of("a", "z", "d", "b", "u", "o", "m").forEach(name -> alter("RENAME COLUMN %s TO %<s2".formatted(name)));

        assertThat(stock(BY_ID).sql("SELECT id, day, a2, z2, d2, hex(b2), u2, o2, m2 FROM lake"))
                .hasSize(2)
                .containsExactlyInAnyOrderElementsOf(before);
        assertSame("SELECT d2 FROM %s WHERE day = DATE '2026-01-01'", BY_ID);

        rewriteInTheBackground();
        assertThat(assertSame("SELECT count(*) FROM %s", BY_ID)).containsExactly("2");
    }

    @Test
    void aWidenedOrderingColumnStillDecidesAfterItsCommitsAreArchived() {
        sql("CREATE TABLE t (id INT PRIMARY KEY, seen INT, a VARCHAR) WITH ('ordering' = 'seen', 'shards' = '1')");
        insert("(1, 5, 'base'), (2, 5, 'base'), (3, 5, 'base')");
        sql("CALL compact('t')");
        reopenWithoutWorker();
        insert("(2, 6, 'log')");
        alter("ALTER COLUMN seen TYPE BIGINT", "RENAME COLUMN a TO b");
        IntStream.range(0, 65)
                .forEach(i -> insert("(1, 4, 'late'), (2, 4, 'late'), (3, %d, 'new')".formatted(5000000000L + i)));
        sql("CALL clean('t')");

        assertThat(Path.of(location(), ".hoodie/timeline/history")).isNotEmptyDirectory();
        assertThat(assertSame("SELECT id, seen, b FROM %s", BY_ID))
                .containsExactlyInAnyOrder("1|5|base", "2|6|log", "3|5000000064|new");
    }

    @ParameterizedTest
    @EnumSource(names = {"BASE_FILES", "APPENDED"})
    void sparkWritesToAnAlteredTableWithNoOption(Files files) {
        create(files, "a VARCHAR, b VARCHAR", "(1, 'a1', 'b1')");
        alter("DROP COLUMN b", "RENAME COLUMN a TO b", "ADD COLUMN n BIGINT");
        node.close();
        String deleted = files == Files.APPENDED ? "" : ", false AS _hoodie_is_deleted";
        spark.write(location(), "SELECT 2 AS id, 'spark' AS b, 2L AS n" + deleted);
        List<String> withoutUs = stock(BY_ID).sql("SELECT id, b, n FROM lake");
        node = Node.open(withoutWorker());
        assertThat(withoutUs).containsExactlyInAnyOrder("1|a1|null", "2|spark|2");

        sql("CALL sync('t')");
        alter("RENAME COLUMN n TO m");
        assertThat(assertSame("SELECT id, b, m FROM %s", BY_ID)).containsExactlyInAnyOrderElementsOf(withoutUs);
    }

    private void create(Files files, String columns, String rows) {
        sql("CREATE TABLE t (id INT %s, %s) WITH ('shards' = '2')"
                .formatted(files == Files.APPENDED ? "" : "PRIMARY KEY", columns));
        fill(files, rows);
    }

    private void fill(Files files, String rows) {
        insert(rows);
        if (files == Files.BASE_FILES) {
            sql("CALL compact('t')");
        }
        reopenWithoutWorker();
    }

    private void reopenWithoutWorker() {
        node.close();
        node = Node.open(withoutWorker());
    }

    private NodeSettings withoutWorker() {
        return settings.with(new WorkerSettings(Optional.empty(), WorkerSettings.DEFAULT_LEASE_TERM));
    }

    private void rewriteInTheBackground() {
        node.close();
        node = Node.open(settings);
        int latest = node.catalog().table(TableName.of("t")).schemaVersion();
        await().atMost(Duration.ofMinutes(2))
                .until(() -> sql("SELECT DISTINCT schema_version FROM \"t$files\"")
                        .equals(List.of(Integer.toString(latest))));
        sql("CALL flush('t')");
    }

    private void insert(String rows) {
        sql("INSERT INTO t VALUES " + rows);
        sql("CALL flush('t')");
    }

    private void alter(String... changes) {
        Stream.of(changes).forEach(change -> sql("ALTER TABLE t " + change));
    }

    private List<String> assertSame(String query, String... options) {
        List<String> ours = sql(query.formatted("t"));
        assertThat(stock(options).sql(query.formatted("lake"))).containsExactlyInAnyOrderElementsOf(ours);
        return ours;
    }

    private StockSpark stock(String... options) {
        // Hudi turns this off for the whole session after any read that cannot use it.
        spark.sql("RESET spark.sql.parquet.enableVectorizedReader");
        return spark.open(location(), options);
    }

    private String location() {
        return settings.warehouse().resolve("default/t").toString();
    }

    private List<String> sql(String statement) {
        return NodeTablesTest.sql(node, statement);
    }
}
