package dev.forebay.e2e.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.e2e.harness.PlanAgreement;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that stock Spark made and goes on writing, as Forebay follows them, takes them over and gives them back. */
@Tag("slow")
@ExtendWith(StockSpark.Shared.class)
class AdoptedTablesTest {
    private static final String COLUMNS = "id, ts, v, p";
    private static final AtomicInteger TABLES = new AtomicInteger();

    private final String owned = "owned" + TABLES.incrementAndGet();
    private StockSpark spark;
    private NodeSettings settings;
    private Path home;
    private Node node;

    @BeforeEach
    void open(StockSpark shared, @TempDir Path folder) {
        spark = shared;
        settings = NodeSettings.in(folder.resolve("data"));
        home = folder.resolve("theirs");
        node = Node.open(settings);
    }

    @AfterEach
    void close() {
        node.close();
        assertThat(node.allocator().getAllocatedMemory()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"mor, 9, true", "mor, 6, false", "cow, 8, false"})
    void aKeyedTableIsFollowedAndThenTakenOver(String type, int version, boolean metadataTable) throws IOException {
        create(
                "id INT, ts BIGINT, v STRING, p STRING",
                "type = '%s', primaryKey = 'id', preCombineField = 'ts'".formatted(type),
                "hoodie.write.table.version",
                version,
                "hoodie.metadata.enable",
                metadataTable,
                "hoodie.datasource.write.hive_style_partitioning",
                version != 6,
                "hoodie.datasource.write.payload.class",
                "org.apache.hudi.common.model.DefaultHoodieRecordPayload");
        owner("INSERT INTO %s VALUES (1, 5, 'a', 'x'), (2, 5, 'b', 'x'), (3, 5, 'c', 'y')");
        Map<Path, String> untouched = contents();
        adopt();
        assertAgrees(COLUMNS, 3);
        assertThat(contents()).isEqualTo(untouched);

        node.close();
        // From version 8 on, this logs only the columns that it sets.
        owner("MERGE INTO %s t USING (SELECT 1 id, 6L ts, 'a' v, 'x' p) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET "
                + (version == 6 ? "*" : "id = s.id, ts = s.ts"));
        owner("DELETE FROM %s WHERE id = 1");
        owner("UPDATE %s SET v = 'B' WHERE id = 2");
        node = Node.open(settings);
        assertAgrees(COLUMNS, 2);
        assertThat(changes(1)).containsExactly("upsert|6|a", "delete|null|null");
        assertThat(changes(2)).containsExactly("upsert|5|B");

        List<String> told = sql("SELECT * FROM \"t$changes\" ORDER BY _shard, _offset");
        sql("CALL upgrade('t')");
        assertThat(sql("SELECT * FROM \"t$changes\" ORDER BY _shard, _offset"))
                .isEqualTo(told)
                .hasSize(3);
        assertThat(sql("SELECT DISTINCT kind FROM \"t$files\"")).containsExactly("base");
        sql("INSERT INTO t VALUES (2, 4, 'late', 'x'), (4, 1, 'ours', 'z')");
        sql("CALL flush('t')");
        spark.write(home.toString(), "SELECT 3 id, 7L ts, 'theirs' v, 'y' p, false _hoodie_is_deleted");
        assertAgrees(COLUMNS, 3);
        assertThat(sql("SELECT v FROM t ORDER BY id")).containsExactly("B", "theirs", "ours");
    }

    @Test
    void cleaningCompactionRollbackAndNewColumnsKeepTheChangesRight() {
        create(
                "id INT, ts BIGINT, v STRING, p STRING",
                "type = 'mor', primaryKey = 'id', preCombineField = 'ts'",
                "hoodie.metadata.enable",
                false,
                "hoodie.compact.inline",
                true,
                "hoodie.compact.inline.max.delta.commits",
                1,
                "hoodie.clean.policy",
                "KEEP_LATEST_FILE_VERSIONS",
                "hoodie.clean.fileversions.retained",
                1);
        owner("INSERT INTO %s VALUES (1, 5, 'a', 'x'), (2, 5, 'b', 'x'), (3, 5, 'c', 'x')");
        adopt();

        node.close();
        owner("DELETE FROM %s WHERE id = 1");
        owner("ALTER TABLE %s ADD COLUMNS (note STRING)");
        owner("UPDATE %s SET note = 'n' WHERE id = 2");
        node = Node.open(settings);
        assertAgrees(COLUMNS + ", note", 2);
        assertThat(sql("SELECT _op, id, note FROM \"t$changes\" ORDER BY id"))
                .containsExactly("delete|1|null", "upsert|2|n");

        owner("INSERT INTO %s (id, ts, v, p, note) VALUES (4, 5, 'undone', NULL, NULL)");
        assertAgrees(COLUMNS, 3);
        String last = sql("SELECT max(instant) FROM \"t$timeline\" WHERE action = 'deltacommit'")
                .get(0);
        owner("CALL rollback_to_instant(table => '%s', instant_time => '" + last + "')");
        assertAgrees(COLUMNS, 2);
        assertThat(changes(4)).containsExactly("upsert|5|undone", "delete|null|null");
    }

    @Test
    void aKeylessTableWithEveryTypeAndNoPartitionColumnInItsFiles() {
        create(
                "id INT, d DECIMAL(12,2), at TIMESTAMP, l ARRAY<STRUCT<a: INT>>, m MAP<STRING, DOUBLE>, b BINARY, p DATE",
                "type = 'mor'",
                "hoodie.metadata.enable",
                false,
                "hoodie.datasource.write.drop.partition.columns",
                true);
        String values =
                "1.5, TIMESTAMP '2024-01-01 10:00:00.000001', array(named_struct('a', 7)), map('k', 0.5D), X'00FF', DATE '2024-01-01')";
        owner("INSERT INTO %s VALUES (1, " + values + ", (1, " + values + ", (2, " + values);
        adopt();
        String query = "SELECT id, d, epoch_us(\"at\"), l[1].a, m['k'], hex(b), p FROM t";
        String rest = "|1.50|1704103200000001|7|0.5|00FF|2024-01-01";
        assertThat(sql(query)).containsExactlyInAnyOrder(1 + rest, 1 + rest, 2 + rest);

        owner("UPDATE %s SET id = 3 WHERE id = 2");
        sql("CALL sync('t')");
        assertThat(sql(query)).containsExactlyInAnyOrder(1 + rest, 1 + rest, 3 + rest);
        assertThat(sql("SELECT _op, id FROM \"t$changes\" ORDER BY _offset")).containsExactly("delete|2", "insert|3");

        sql("CALL upgrade('t')");
        assertThat(sql(query)).containsExactlyInAnyOrder(1 + rest, 1 + rest, 3 + rest);
        assertAgrees("id, d, p", 3);
    }

    @Test
    void aBucketTableKeepsItsFilesAndIsCompactedBySparkOnceDetached() {
        create(
                "id INT, ts BIGINT, v STRING, p STRING",
                "type = 'mor', primaryKey = 'id', preCombineField = 'ts'",
                "hoodie.metadata.enable",
                false,
                "hoodie.index.type",
                "BUCKET",
                "hoodie.bucket.index.num.buckets",
                2,
                "hoodie.write.concurrency.mode",
                "NON_BLOCKING_CONCURRENCY_CONTROL",
                "hoodie.clean.failed.writes.policy",
                "LAZY",
                "hoodie.write.lock.provider",
                "org.apache.hudi.client.transaction.lock.InProcessLockProvider",
                "hoodie.compact.inline",
                true,
                "hoodie.compact.inline.max.delta.commits",
                1);
        owner("INSERT INTO %s VALUES (1, 5, 'a', 'x'), (2, 5, 'b', 'x')");
        owner("ALTER TABLE %s SET TBLPROPERTIES ('hoodie.compact.inline' = 'false')");
        owner("UPDATE %s SET v = 'B' WHERE id = 2");
        adopt();
        List<String> before = sql("SELECT path FROM \"t$files\"");
        sql("CALL upgrade('t')");
        assertThat(sql("SELECT path FROM \"t$files\"")).hasSize(2).containsAnyElementsOf(before);
        sql("INSERT INTO t VALUES (1, 6, 'A', 'x')");
        sql("CALL flush('t')");
        assertAgrees(COLUMNS, 2);

        sql("CALL detach('t')");
        spark.write(
                home.toString(),
                "SELECT 3 id, 1L ts, 'c' v, 'x' p, false _hoodie_is_deleted",
                "hoodie.compact.inline",
                "true",
                "hoodie.compact.inline.max.delta.commits",
                "1");
        assertThat(spark.open(home.toString(), "`hoodie.datasource.query.type` 'read_optimized'")
                        .sql("SELECT v FROM lake"))
                .containsExactlyInAnyOrder("A", "B", "c");
    }

    @Test
    void renamesClusteringAndOverwritesOfAnArchivedTableAreFollowed() {
        spark.sql("SET hoodie.schema.on.read.enable = true");
        try {
            create(
                    "id INT, ts BIGINT, v STRING, p STRING",
                    "type = 'cow', primaryKey = 'id'",
                    "hoodie.metadata.enable",
                    false,
                    "hoodie.clean.commits.retained",
                    1,
                    "hoodie.keep.min.commits",
                    2,
                    "hoodie.keep.max.commits",
                    3,
                    "hoodie.commits.archival.batch",
                    1,
                    "hoodie.datasource.write.schema.allow.auto.evolution.column.drop",
                    true);
            owner("INSERT INTO %s VALUES (1, 5, 'a', 'x'), (2, 5, 'b', 'y')");
            adopt();
            node.close();
            owner("DELETE FROM %s WHERE id = 1");
            for (int id = 3; id < 7; id++) {
                owner("INSERT INTO %s VALUES (" + id + ", 5, 'c', 'z')");
            }
            node = Node.open(settings);
            assertAgrees(COLUMNS, 5);
            assertThat(home.resolve(".hoodie/timeline/history")).isNotEmptyDirectory();
            assertThat(changes(1)).containsExactly("delete|null|null");

            owner("CALL run_clustering(table => '%s')");
            assertAgrees(COLUMNS, 5);
            assertThat(sql("SELECT count(*) FROM \"t$changes\"")).containsExactly("5");

            owner("ALTER TABLE %s RENAME COLUMN v TO w");
            owner("INSERT OVERWRITE %s PARTITION (p = 'z') VALUES (3, 1, 'only')");
            sql("CALL sync('t')");
            assertThat(sql("SELECT id, w FROM t ORDER BY id")).containsExactly("2|b", "3|only");
        } finally {
            spark.sql("RESET hoodie.schema.on.read.enable");
        }
        sql("CALL upgrade('t')");
        assertAgrees("id, w", 2);
    }

    @Test
    void aTableWithRepeatedKeysIsServedButNotUpgraded() throws IOException {
        spark.write(
                home.toString(),
                "SELECT 1 id, 5L ts, explode(array('a', 'b')) v, 'x' p",
                "hoodie.table.name",
                owned,
                "hoodie.datasource.write.recordkey.field",
                "id",
                "hoodie.datasource.write.operation",
                "bulk_insert",
                "hoodie.metadata.enable",
                "false");
        Map<Path, String> untouched = contents();
        adopt();
        assertAgrees(COLUMNS, 2);
        assertThatThrownBy(() -> sql("CALL upgrade('t')"))
                .hasMessageContaining("1 of its keys (\"id\") have more than one row");
        sql("DROP TABLE t");
        assertThat(contents()).isEqualTo(untouched);
    }

    /** @param settings keys and values in turn */
    private void create(String columns, String kind, Object... settings) {
        String more = IntStream.range(0, settings.length / 2)
                .mapToObj(i -> ", '%s' = '%s'".formatted(settings[2 * i], settings[2 * i + 1]))
                .collect(Collectors.joining());
        spark.sql("CREATE TABLE %s (%s) USING hudi PARTITIONED BY (p) LOCATION '%s' TBLPROPERTIES (%s%s)"
                .formatted(owned, columns, home, kind, more));
    }

    private void owner(String statement) {
        spark.sql(statement.formatted(owned));
    }

    private void adopt() {
        sql("CALL adopt('t', '" + home.toUri() + "')");
    }

    private void assertAgrees(String columns, int rows) {
        sql("CALL sync('t')");
        assertThat(sql("SELECT " + columns + " FROM t"))
                .containsExactlyInAnyOrderElementsOf(
                        spark.open(home.toString()).sql("SELECT " + columns + " FROM lake"))
                .hasSize(rows);
        PlanAgreement.check(node, "t");
    }

    private List<String> changes(int id) {
        return sql("SELECT _op, ts, v FROM \"t$changes\" WHERE id = " + id + " ORDER BY _offset");
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(home)) {
            for (Path path : paths.toList()) {
                contents.put(
                        path,
                        Files.isDirectory(path)
                                ? ""
                                : UUID.nameUUIDFromBytes(Files.readAllBytes(path))
                                        .toString());
            }
        }
        return contents;
    }

    private List<String> sql(String statement) {
        return NodeTablesTest.sql(node, statement);
    }
}
