package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AlterTableTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void descriptionsAndFilesFollowTheSchema() {
        NODE.run("""
                CREATE TABLE t (id INT PRIMARY KEY, a INT, b TEXT) WITH ('shards' = '1', 'flush.interval' = '1d');
                INSERT INTO t VALUES (1, 2, 'x');
                CALL flush('t');
                ALTER TABLE t DROP b;
                ALTER TABLE t RENAME a TO "b c";
                ALTER TABLE t ALTER "B C" SET DATA TYPE BIGINT;
                ALTER TABLE t ADD tags TEXT[];
                ALTER TABLE t SET ('changelog.retention' = '2d');
                ALTER TABLE t RESET ('flush.interval');
                INSERT INTO t VALUES (2, 3, ['y']);
                CALL flush('t')""");

        assertThat(NODE.rows("DESCRIBE t"))
                .containsExactly("id|INTEGER|NO|PRI|NULL", "b c|BIGINT|YES|NULL|NULL", "tags|VARCHAR[]|YES|NULL|NULL");
        assertThat(NODE.rows("SHOW CREATE TABLE t").get(0))
                .contains("\"b c\" BIGINT", "'changelog.retention' = '2d'")
                .doesNotContain("flush.interval");
        assertThat(NODE.rows("SELECT max(schema_version) FROM t$files")).containsExactly("5");
    }

    @Test
    void aConditionMakesANeedlessChangeNoError() {
        NODE.run("""
                CREATE TABLE steady (n INT);
                ALTER TABLE IF EXISTS absent ADD n INT;
                ALTER TABLE steady ADD IF NOT EXISTS N TEXT;
                ALTER TABLE steady DROP IF EXISTS absent""");

        assertThat(NODE.table("steady").schemaVersion()).isOne();
        NODE.refusal("ALTER TABLE absent ADD IF NOT EXISTS n INT", ErrorCode.NOT_FOUND, "absent");
        assertThatThrownBy(() -> NODE.run("ALTER TABLE IF EXISTS steady DROP absent"))
                .hasMessageContaining("absent");
    }

    @Test
    void statementsGoOnWhileColumnsComeAndGo() {
        NODE.run("CREATE TABLE busy (id INT PRIMARY KEY, n INT); INSERT INTO busy VALUES (1, 0)");
        CompletableFuture<Void> changes = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 8; i++) {
                NODE.run("ALTER TABLE busy ADD extra TEXT; ALTER TABLE busy DROP extra");
            }
        });

        int updates = 0;
        while (!changes.isDone()) {
            NODE.run("UPDATE busy SET n = n + 1");
            updates++;
            assertThat(NODE.rows("SELECT n FROM busy")).containsExactly(Integer.toString(updates));
        }
        changes.join();
    }
}
