package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.PlanOutline;
import dev.forebay.model.plan.PlanService;
import dev.forebay.model.plan.PlanningBackend;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexesTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final String MANUAL = SqlNode.MANUAL_FLUSH;

    @Test
    void definitionsFollowTheirColumnsAndRefuseWhatTheyCannotDo() {
        NODE.run("""
                CREATE TABLE defined (id INT, day DATE, owner VARCHAR, n INT, ratio DOUBLE, PRIMARY KEY (id, day)) PARTITIONED BY (day);
                CREATE INDEX By_Owner ON defined (OWNER);
                CREATE INDEX IF NOT EXISTS by_owner ON defined (n);
                CREATE INDEX by_n ON defined USING BLOOM (n);
                CREATE TABLE twin (n INT) WITH ('index.by_n' = 'n');
                ALTER TABLE defined RENAME COLUMN owner TO holder""");
        assertThat(NODE.rows("SHOW INDEXES FROM defined"))
                .containsExactly("by_n|n|bloom|built|0|0|0|0|0", "by_owner|holder|sorted|built|0|0|0|0|0");
        assertThat(NODE.rows("SHOW CREATE TABLE defined").get(0))
                .contains("'bloom.by_n' = 'n', 'index.by_owner' = 'holder'");

        NODE.refusal("CREATE INDEX by_n ON defined (holder)", ErrorCode.ALREADY_EXISTS, "index 'by_n'");
        NODE.refusal("CREATE INDEX i ON defined (nothing)", ErrorCode.INVALID_ARGUMENT, "no column 'nothing'");
        NODE.refusal("CREATE INDEX i ON defined (ratio)", ErrorCode.INVALID_DEFINITION, "'ratio' as DOUBLE");
        NODE.refusal("CREATE INDEX i ON defined (day)", ErrorCode.INVALID_DEFINITION, "partition column");
        NODE.refusal("CREATE INDEX i ON defined (holder)", ErrorCode.INVALID_DEFINITION, "would be the same");
        NODE.refusal("ALTER TABLE defined ALTER n TYPE DOUBLE", ErrorCode.INVALID_DEFINITION, "index 'by_n'");
        NODE.refusal("DROP INDEX by_n", ErrorCode.INVALID_ARGUMENT, "say which with ON");

        NODE.run(
                "ALTER TABLE defined DROP COLUMN holder; DROP INDEX by_n ON twin; DROP INDEX by_n; DROP INDEX IF EXISTS by_n");
        assertThat(NODE.rows("SHOW INDEXES FROM defined")).isEmpty();
        NODE.refusal("DROP INDEX by_n", ErrorCode.NOT_FOUND, "no index 'by_n'");
    }

    @Test
    void queriesAndPlansReadLittleOfLargeFilesAndMissNoRival() {
        NODE.run("""
                CREATE TABLE large (id BIGINT PRIMARY KEY, version INT, owner VARCHAR, code INT)
                    WITH ('ordering' = 'version', 'buckets' = '1', 'sort' = 'id', %s);
                INSERT INTO large SELECT i, 5, 'o' || i * 7919 %% 300000, i * 7919 %% 300000 FROM range(300000) r(i);
                CALL flush('large'); CALL compact('large');
                CREATE INDEX by_owner ON large (owner); CREATE INDEX by_code ON large (code) USING BLOOM""".formatted(MANUAL));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> NODE.rows("SELECT DISTINCT state FROM \"large$indexes\"")
                        .equals(List.of("built")));

        assertThat(indexedRows("large WHERE owner = 'o7919'")).isBetween(1L, 4096L);
        assertThat(indexedRows("large WHERE owner BETWEEN 'o7919' AND 'o792'")).isBetween(1L, 8192L);
        assertThat(indexedRows("large WHERE code = 7919")).isBetween(1L, 10_000L);
        assertThat(indexedRows("large WHERE owner = 'o7919x'")).isZero();
        assertThat(indexedRows("large WHERE owner > 'o'")).isEqualTo(300_000);
        assertThat(NODE.rows("SELECT id FROM large WHERE code IN (7919, 292081)"))
                .containsExactlyInAnyOrder("1", "299999");
        assertThat(splitsOf("large", Filter.equal("code", 7919)))
                .singleElement()
                .satisfies(split -> {
                    assertThat(split.base().firstRow()).isZero();
                    assertThat(split.base().rows()).isLessThan(150_000);
                });
        assertThat(splitsOf("large", Filter.equal("owner", "o7919x"))).isEmpty();

        // The first two lose to base rows that no index names.
        NODE.run(
                "INSERT INTO large VALUES (150000, 4, 'o7919', 7919), (299999, 4, 'o7919', 7919), (7, 6, 'o7919', 7919)");
        assertThat(NODE.rows("SELECT id FROM large WHERE owner = 'o7919'")).containsExactlyInAnyOrder("1", "7");
        assertThat(splitsOf("large", Filter.equal("code", 7919))).last().satisfies(split -> {
            assertThat(split.givesNewer()).isTrue();
            assertThat(split.base().firstRow() + split.base().rows()).isEqualTo(300_000);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ", PRIMARY KEY (id, part)) PARTITIONED BY (part) WITH ('ordering' = 'version', 'buckets' = '1',",
                ", PRIMARY KEY (id)) WITH ('buckets' = '2',",
                ") WITH ('shards' = '1',"
            })
    void anIndexedQueryEqualsTheScan(String shape) {
        Random random = new Random(shape.length());
        String table = "random" + shape.length();
        NODE.run(
                "CREATE TABLE %s (id INT, part INT, version INT, a INT, b VARCHAR %s 'index.by_a' = 'a', 'bloom.by_b' = 'b', %s)"
                        .formatted(table, shape, MANUAL));
        List<String> moments = new ArrayList<>(List.of(""));
        for (int step = 0; step < 12; step++) {
            change(table, random, step == 0 ? 400 : 40);
            if (step % 2 == 0) {
                NODE.run("CALL flush('%s')".formatted(table));
            }
            if (step % 6 == 0) {
                NODE.run("CALL cluster('%1$s'); CALL index('%1$s')".formatted(table));
                assertThat(indexedRows(table + " WHERE b = 'b1x'")).isZero();
            }
            if (step == 3) {
                moments.add(" AT (TIMESTAMP => '%s')".formatted(Instant.now()));
            } else if (step == 8) {
                NODE.run("ALTER TABLE %s ALTER a TYPE DECIMAL(12,2)".formatted(table));
            }
            String from = table + moments.get(step % 3 == 2 ? moments.size() - 1 : 0);
            int value = random.nextInt(30);
            for (String condition : List.of(
                    "a IN (%d, %d)".formatted(value, random.nextInt(30)),
                    "b = 'b%d'".formatted(value),
                    "a < %d".formatted(value))) {
                // No filter is pushed through a CASE.
                assertThat(NODE.rows("FROM %s WHERE %s".formatted(from, condition)))
                        .as("step %d: %s", step, condition)
                        .containsExactlyInAnyOrderElementsOf(
                                NODE.rows("FROM %s WHERE CASE WHEN %s THEN id >= 0 END".formatted(from, condition)));
            }
        }
    }

    @Test
    void everyIndexedTypeFindsItsValuesAndRanges() {
        List<String> columns = List.of("tiny", "money", "day", "local", "zoned", "uid", "text");
        NODE.run("""
                CREATE TABLE typed AS SELECT CAST(i - 20 AS TINYINT) AS tiny, CAST((i - 20) / 4 AS DECIMAL(38,3)) AS money,
                    DATE '1969-12-20' + CAST(i AS INT) AS day, TIMESTAMP '1969-12-31 23:59:55' + i * INTERVAL 250 MILLISECOND AS local,
                    TIMESTAMPTZ '2024-01-01 00:00:00Z' + i * INTERVAL 1 MICROSECOND AS zoned, CAST(md5(i::VARCHAR) AS UUID) AS uid,
                    repeat('\u00e9', 100) || i AS text, {'a b': [i]} AS nested, i AS file_row_number
                FROM range(40) r(i)""");
        columns.forEach(column -> NODE.run("CREATE INDEX by_%1$s ON typed (%1$s)".formatted(column)));
        NODE.run(
                "CALL flush('typed'); CALL index('typed'); ALTER TABLE typed ADD COLUMN later INT; CREATE INDEX by_later ON typed (later)");
        for (String column : columns) {
            List<String> values =
                    NODE.rows("SELECT CAST(%1$s AS VARCHAR) FROM typed ORDER BY typed.%1$s".formatted(column));
            String where = "SELECT nested FROM typed WHERE " + column;
            assertThat(NODE.rows("EXPLAIN %s = '%s'".formatted(where, values.get(20))))
                    .anyMatch(row -> row.contains("by_" + column));
            assertThat(NODE.rows("%s IN ('%s', '%s')".formatted(where, values.get(20), values.get(7))))
                    .as(column)
                    .hasSize(2);
            assertThat(NODE.rows("%s <= '%s'".formatted(where, values.get(0))))
                    .as(column)
                    .hasSize(1);
            assertThat(NODE.rows("%s > '%s'".formatted(where, values.get(37))))
                    .as(column)
                    .hasSize(2);
        }
        assertThat(NODE.rows("FROM typed WHERE later = 1")).isEmpty();
    }

    @Test
    void aViewKeepsTheIndexesOfTheColumnsThatItsNextQueryHas() {
        NODE.run("""
                CREATE TABLE sales AS SELECT i % 10 AS shop, i AS amount FROM range(100) r(i);
                CREATE MATERIALIZED VIEW totals AS SELECT shop, max(amount) AS most, min(amount) AS least FROM sales GROUP BY shop;
                CREATE INDEX by_most ON totals (most); CREATE INDEX by_least ON totals (least);
                CALL sync('totals'); CALL flush('totals'); CALL compact('totals'); CALL index('totals');
                INSERT INTO sales VALUES (1, 500); CALL sync('totals')""");
        assertThat(indexedRows("totals WHERE most = 1000")).isZero();
        assertThat(NODE.rows("SELECT shop FROM totals WHERE most IN (91, 92)")).containsExactly("2");

        NODE.run("""
                CREATE OR REPLACE MATERIALIZED VIEW totals AS SELECT shop, max(amount + 1) AS most FROM sales GROUP BY shop;
                CALL sync('totals')""");
        assertThat(NODE.rows("SELECT name FROM \"totals$indexes\"")).containsExactly("by_most");
        assertThat(NODE.rows("SELECT shop FROM totals WHERE most IN (91, 92)")).containsExactly("0");
    }

    @Test
    void aDamagedOrMissingFileOnlyCostsSpeedAndIsBuiltAnew() throws IOException {
        NODE.run("""
                CREATE TABLE frail (id INT, owner VARCHAR) WITH ('shards' = '1', 'index.i' = 'owner', %s);
                INSERT INTO frail SELECT i, 'o' || i FROM range(10) r(i);
                CALL flush('frail'); CALL index('frail')""".formatted(MANUAL));
        Path file = indexFiles("frail").get(0);
        // The header, the Bloom filter's one page, the block, the directory, and then the whole file.
        for (long position : new long[] {5, 100, 4200, Files.size(file) - 6, -1}) {
            byte[] bytes = Files.readAllBytes(file);
            Files.delete(file);
            if (position >= 0) {
                bytes[(int) position] ^= 1;
                Files.write(file, bytes);
            }
            assertThat(NODE.rows("SELECT id FROM frail WHERE owner = 'o3'")).containsExactly("3");
            NODE.run("CALL index('frail')");
            assertThat(Files.readAllBytes(file)).isNotEqualTo(bytes);
        }
        assertThat(indexedRows("frail WHERE owner = 'o3x'")).isZero();
    }

    @Test
    void filesGoWithAPurgeAndWithTheirIndex() throws IOException {
        NODE.run("""
                CREATE TABLE purged (id INT PRIMARY KEY, owner VARCHAR) WITH ('buckets' = '1', 'index.i' = 'owner');
                INSERT INTO purged VALUES (1, 'ann'), (2, 'secret');
                CALL flush('purged'); CALL compact('purged'); CALL index('purged')""");
        List<Path> before = indexFiles("purged");
        assertThat(before).hasSize(1);

        NODE.run("DELETE FROM purged WHERE owner = 'secret'; CALL purge('purged')");
        assertThat(before.get(0)).doesNotExist();

        NODE.run("CALL index('purged')");
        assertThat(indexFiles("purged")).hasSize(1);
        NODE.run("DROP INDEX i ON purged");
        await().atMost(Duration.ofMinutes(1)).until(() -> indexFiles("purged").isEmpty());
    }

    /** Upserts, of which many are late, and deletes by key or by an indexed column. */
    private static void change(String table, Random random, int rows) {
        String values = IntStream.range(0, rows)
                .mapToObj(row -> "(%d, %d, %d, %s, 'b%d')"
                        .formatted(
                                random.nextInt(150),
                                random.nextInt(2),
                                random.nextInt(8),
                                random.nextInt(10) == 0 ? "NULL" : Integer.toString(random.nextInt(30)),
                                random.nextInt(30)))
                .collect(Collectors.joining(", "));
        NODE.run("INSERT INTO %s VALUES %s".formatted(table, values));
        if (rows > 100 || random.nextInt(3) == 0) {
            String picked = random.nextBoolean() ? "id % 7 = " + random.nextInt(7) : "a = " + random.nextInt(30);
            NODE.run("DELETE FROM %s WHERE %s".formatted(table, picked));
            assertThat(NODE.rows("FROM %s WHERE CASE WHEN %s THEN id >= 0 END".formatted(table, picked)))
                    .isEmpty();
        }
    }

    private static long indexedRows(String from) {
        return NODE.rows("EXPLAIN FROM " + from).stream()
                .map(row -> row.split("\\|", -1))
                .filter(cells -> cells[1].equals("index"))
                .mapToLong(cells -> Long.parseLong(cells[2]))
                .findFirst()
                .orElseThrow();
    }

    private static List<Sources> splitsOf(String name, Filter filter) {
        PlanService plans = ((PlanningBackend) NODE.backend()).plans();
        PlanOutline plan = plans.plan(ReadRequest.snapshot(NODE.table(name)).where(List.of(filter)));
        plans.release(NODE.table(name), plan.lease());
        return plan.splits();
    }

    private static List<Path> indexFiles(String table) throws IOException {
        try (Stream<Path> files =
                Files.list(NODE.folder().resolve("warehouse/default/" + table + "/.hoodie/.forebay/indexes"))) {
            return files.toList();
        }
    }
}
