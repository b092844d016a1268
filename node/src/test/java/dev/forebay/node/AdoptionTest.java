package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that change hands, with power cuts. Forebay's own tables stand in for an owner's, so no Spark is needed. */
class AdoptionTest {
    private static final String KEYED =
            "(id INT, day DATE, version BIGINT, v VARCHAR, PRIMARY KEY (id, day)) PARTITIONED BY (day)"
                    + " WITH ('ordering' = 'version', 'buckets' = '2')";
    private static final String FILL =
            "INSERT INTO %s SELECT i, DATE '2024-01-01' + (i %% 2)::INT, 5, 'v' || i FROM range(20) r(i)";

    @TempDir
    Path folder;

    private SimulatedNode node;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void eachCommitOfTheOwnerIsToldOnceAcrossPowerCuts() {
        node.create("owner", KEYED);
        write(FILL.formatted("owner"));
        adopt("t", "owner");
        assertThat(node.count("\"t$changes\"")).isZero();

        write("UPDATE owner SET v = 'new' WHERE id = 3");
        node.sql("CALL sync('t')");
        node.crashAndRestart();
        write("DELETE FROM owner WHERE id = 3");
        node.sql("CALL compact('owner')");
        node.sql("ALTER TABLE owner ADD COLUMN note VARCHAR");
        node.sql("CALL sync('t')");
        write("INSERT INTO owner VALUES (3, '2024-01-02', 9, 'back', 'noted')");
        node.sql("CALL sync('t')");
        node.crashAndRestart();

        assertThat(node.sql("SELECT _op, id, v, note FROM \"t$changes\" ORDER BY _offset"))
                .containsExactly(
                        row("upsert", 3, "new", null), row("delete", 3, null, null), row("upsert", 3, "back", "noted"));
        assertThat(rows("t")).isEqualTo(rows("owner")).hasSize(20);
        assertThat(node.get(table("t"), 3, "2024-01-02"))
                .containsExactly(row(3, LocalDate.of(2024, 1, 2), 9L, "back", "noted"));
        assertThat(node.get(table("t"), 3, "2024-01-01")).isEmpty();
    }

    @Test
    void anAdoptedTableRefusesChangesAndItsDropLeavesTheOwnersFiles() throws IOException {
        node.create("owner", KEYED);
        write(FILL.formatted("owner"));
        adopt("t", "owner");

        for (String statement : List.of(
                FILL.formatted("t"), "DELETE FROM t WHERE id = 1", "TRUNCATE t", "ALTER TABLE t ADD COLUMN c INT")) {
            assertThatThrownBy(() -> node.sql(statement)).as(statement).hasMessageContaining("CALL upgrade");
        }
        assertThatThrownBy(() -> node.sql("CALL upgrade('t')"))
                .hasMessageContaining("another Forebay table writes to it");
        assertThatThrownBy(() -> adopt("t", "owner")).hasMessage("Table t already exists");
        assertThatThrownBy(() -> adopt("u", "nothing")).hasMessageContaining("it is no Hudi table");
        node.sql("DROP TABLE t");

        assertThat(rows("owner")).hasSize(20);
        assertThat(node.disk().list(folder.resolve("warehouse/.forebay")))
                .containsExactly(folder.resolve("warehouse/.forebay/catalog"));
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, "(id INT, day DATE, version BIGINT, v VARCHAR) PARTITIONED BY (day)"})
    void aDetachedTableComesBackWithItsOwnFiles(String shape) throws IOException {
        node.create("t", shape);
        node.sql(FILL.formatted("t"));
        node.sql("DELETE FROM t WHERE id = 4");
        node.sql("CALL flush('t')");
        List<List<Object>> rows = rows("t");
        List<List<Object>> files = node.sql("SELECT path FROM \"t$files\" ORDER BY 1");
        node.sql("CALL savepoint('t', 'goes with the detach')");
        node.sql("CALL detach('t')");

        assertThat(home("t").resolve(".hoodie/.forebay")).doesNotExist();
        assertThat(properties("t")).content().doesNotContain("forebay", "hoodie.table.services.enabled");
        assertThatThrownBy(() -> node.create("t", shape)).hasMessageContaining("already holds something else");

        adopt("t", "t");
        assertThat(rows("t")).isEqualTo(rows);
        node.sql("CALL upgrade('t')");
        assertThat(node.sql("SELECT path FROM \"t$files\" ORDER BY 1")).isEqualTo(files);
        node.sql("INSERT INTO t VALUES (4, '2024-01-01', 6, 'again')");
        node.sql("CALL compact('t')");
        node.crashAndRestart();
        assertThat(node.count("t")).isEqualTo(20);

        node.sql("DROP TABLE t");
        adopt("u", "t");
        assertThat(node.count("u")).isEqualTo(20);
    }

    @Test
    void aRescaledTableKeepsItsBucketCountsThroughAnUpgrade() throws IOException {
        node.create("t", KEYED);
        node.sql(FILL.formatted("t"));
        node.sql("CALL rescale('t', 4, 'day=2024-01-01')");
        List<List<Object>> files = node.sql("SELECT path FROM \"t$files\" ORDER BY 1");
        node.sql("CALL detach('t')");
        adopt("t", "t");
        node.sql("CALL upgrade('t')");

        assertThat(node.sql("SELECT path FROM \"t$files\" ORDER BY 1")).isEqualTo(files);
        assertThat(node.disk().list(home("t").resolve(".hoodie/.bucket_index/partition_bucket_index_meta/configs")))
                .singleElement()
                .satisfies(config -> assertThat(config).content().contains("day=2024-01-01\\\\z,4;.*,2"));
        node.sql(FILL.formatted("t"));
        node.sql("CALL compact('t')");
        assertThat(node.count("t")).isEqualTo(20);
    }

    /** A wrong bucket count in its properties makes a table need a rewrite. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aPowerCutAnywhereInADetachOrAnUpgradeLosesNoRow(int buckets) throws IOException {
        boolean cut = true;
        for (int round = 0; cut; round++) {
            String name = "t" + round;
            node.create(name, KEYED);
            node.sql(FILL.formatted(name));
            List<List<Object>> rows = rows(name);
            cutsPowerDuring("CALL detach('" + name + "')", 17 * round);
            if (node.node().catalog().find(TableName.of(name)).isPresent()) {
                node.sql("CALL detach('" + name + "')");
            }
            // Taking the name finishes what is left of the detach.
            assertThatThrownBy(() -> node.create(name, KEYED)).hasMessageContaining("already holds something else");
            Files.writeString(
                    properties(name),
                    Files.readString(properties(name)).replace("num.buckets=2", "num.buckets=" + buckets));
            node.crashAndRestart();

            adopt("u", name);
            cut = cutsPowerDuring("CALL upgrade('u')", 19 * round);
            node.sql("CALL upgrade('u')");
            node.sql("INSERT INTO u VALUES (0, '2024-01-01', 4, 'late')");
            node.sql("CALL flush('u')");
            assertThat(rows("u")).as("round " + round).isEqualTo(rows);
            node.sql("CALL detach('u')");
            adopt("u", name);
            assertThat(rows("u")).as("as Hudi reads it in round " + round).isEqualTo(rows);
            node.sql("DROP TABLE u");
        }
    }

    private boolean cutsPowerDuring(String statement, int operations) {
        node.disk().crashAfter(operations);
        try {
            node.sql(statement);
        } catch (ForebayException failure) {
            assertThat(node.disk().hasCrashed()).as(failure.getMessage()).isTrue();
        }
        boolean cut = node.disk().hasCrashed();
        node.crashAndRestart();
        return cut;
    }

    private void write(String statement) {
        node.sql(statement);
        node.sql("CALL flush('owner')");
    }

    private void adopt(String name, String folderName) {
        node.sql("CALL adopt('%s', '%s')".formatted(name, home(folderName)));
    }

    private List<List<Object>> rows(String name) {
        return node.sql("SELECT * FROM " + name + " ORDER BY id");
    }

    private TableDefinition table(String name) {
        return node.node().catalog().table(TableName.of(name));
    }

    private Path home(String name) {
        return folder.resolve("warehouse/default").resolve(name);
    }

    private Path properties(String name) {
        return home(name).resolve(".hoodie/hoodie.properties");
    }
}
