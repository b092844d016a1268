package dev.forebay.node.sources;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.node.sql.SqlNode;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class MySqlTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static TestDatabase mysql;

    @BeforeAll
    static void start() throws IOException {
        mysql = TestDatabase.mysql();
    }

    @AfterAll
    static void stop() throws IOException {
        mysql.close();
    }

    @Test
    void eachTypeHasTheSameValueFromTheCopyAndFromTheLog() {
        String values = """
                2, 255, 65535, 16777215, 4294967295, 18446744073709551615, -9223372036854775808, 1.2345678, 0.1, -1234567890.0123456789,
                b'1', b'1000000001', 'é€😀', 'é€', 'ab', x'00ff', x'01', '{"b": 1.50, "a": [null, "x"]}', 'b,c', 'x,z', 2155,
                '1000-01-01', '23:59:59.123456', '2024-02-29 01:02:03.000001', '2024-03-10 02:30:00.5', '0000-00-00', '2024-02-30', '-838:59:59', NULL""";
        String session = "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '-08:00'; ";
        try (Mirror db = Mirror.of(
                mysql, NODE, "types", session + """
                CREATE TABLE t (id INT PRIMARY KEY, flag BOOLEAN, u8 TINYINT UNSIGNED, u16 SMALLINT UNSIGNED, u24 MEDIUMINT UNSIGNED,
                  u32 INT UNSIGNED, u64 BIGINT UNSIGNED, s64 BIGINT, f FLOAT, d DOUBLE, exact DECIMAL(30, 10), one BIT(1), ten BIT(10),
                  words TEXT, latin VARCHAR(5) CHARSET latin1, padded CHAR(4), bytes BLOB, fixed BINARY(2), doc JSON, kind ENUM('a', 'b,c'),
                  tags SET('x', 'y', 'z'), y YEAR, day DATE, clock TIME(6), wall DATETIME(6), zoned TIMESTAMP(3), zero DATE NOT NULL,
                  never DATE, span TIME, `De fault` INT DEFAULT 5, twice INT AS (u8 * 2));
                INSERT INTO t VALUES (1, %s, DEFAULT)""".formatted(values), "'bad-values' = 'null', 'as-text' = 'span'")) {
            NODE.run("ALTER SOURCE types PAUSE; ALTER SOURCE types RESUME");
            db.after(session + "INSERT INTO t VALUES (2, " + values + ", DEFAULT)");

            assertThat(NODE.rows("SELECT count(*), COLUMNS(* EXCLUDE id)::VARCHAR FROM types.t GROUP BY ALL"))
                    .containsExactly("""
                    2|2|255|65535|16777215|4294967295|18446744073709551615|-9223372036854775808|1.2345678|0.1|-1234567890.0123456789|\
                    true|513|é€😀|é€|ab|\\x00\\xFF|\\x01\\x00|{"a":[null,"x"],"b":1.5}|b,c|x,z|2155|\
                    1000-01-01|23:59:59.123456|2024-02-29 01:02:03.000001|2024-03-10 10:30:00.5+00|NULL|NULL|-838:59:59|NULL|510""");
            assertThat(db.unequal()).isEmpty();
        }
    }

    @Test
    void keysStatementsAndRestartsAreFollowed() throws IOException {
        try (Mirror db = Mirror.of(mysql, NODE, "shop", """
                CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1), (2, 2);
                CREATE TABLE bag (a INT); INSERT INTO bag VALUES (1), (1)""", "")) {
            db.after(
                    "UPDATE t SET id = 20 WHERE id = 2; DELETE FROM bag LIMIT 1; ALTER TABLE t ADD note TEXT AFTER id; INSERT INTO t VALUES (3, 'x', 3)");
            assertThat(NODE.rows("SELECT _op, id, n, note FROM shop.t$changes"))
                    .containsExactly(
                            "upsert|1|1|NULL",
                            "upsert|2|2|NULL",
                            "delete|2|NULL|NULL",
                            "upsert|20|2|NULL",
                            "upsert|3|3|x");
            assertThat(db.rows("bag")).containsExactly("1");

            NODE.run("ALTER SOURCE shop PAUSE");
            mysql.run("shop", """
                    INSERT INTO t VALUES (4, 'y', 4); ALTER TABLE t DROP note, MODIFY n BIGINT; FLUSH BINARY LOGS; INSERT INTO t VALUES (5, 1e12);
                    CREATE TABLE ghost (a INT); INSERT INTO ghost VALUES (7); RENAME TABLE bag TO former, ghost TO bag; INSERT INTO bag VALUES (8)""");
            NODE.run("ALTER SOURCE shop RESUME");
            assertThat(db.synced().rows("bag")).containsExactly("7", "8");
            assertThat(db.rows("t")).containsExactly("1|1", "3|3", "4|4", "5|1000000000000", "20|2");

            mysql.kill();
            mysql.start();
            db.after("truncate t; INSERT INTO t VALUES (6, 6); INSERT INTO bag VALUES (9)");
            assertThat(db.rows("t")).containsExactly("6|6");
            mysql.create(
                    "staging",
                    "CREATE TABLE moved (id INT PRIMARY KEY); RENAME TABLE moved TO shop.moved; INSERT INTO shop.moved VALUES (1)");
            db.synced();
            NODE.run("ALTER SOURCE shop PAUSE; ALTER SOURCE shop RESUME");
            db.after("INSERT INTO moved VALUES (2); CREATE TABLE late (kind ENUM('é', 'b') PRIMARY KEY, words TEXT)")
                    .after("INSERT INTO late VALUES ('é', '€')");
            assertThat(db.rows("moved")).containsExactly("1", "2");
            assertThat(db.rows("late")).containsExactly("é|€");
            assertThat(db.unequal()).isEmpty();
            NODE.run("CALL await_complete('shop.t', now(), timeout => '1m')");
        }
    }

    @Test
    void aRowWithNoKeyIsFoundByItsJsonAndAnExchangeCopiesBothTables() {
        try (Mirror db = Mirror.of(mysql, NODE, "odd", """
                CREATE TABLE docs (j JSON, n INT); INSERT INTO docs VALUES ('[0.00001, 6.02e23, 100.0, 18446744073709551615, -0.0, "é\\\\n"]', 1),
                  (json_array(TIMESTAMP '2024-01-01 10:00:00', TIME '01:02:03.5', DATE '2024-01-01', 1.50, x'00ff'), 1);
                CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 1; CREATE TABLE other (id INT PRIMARY KEY);
                INSERT INTO other VALUES (1)""", "")) {
            db.after("UPDATE docs SET n = 2; ALTER TABLE parts EXCHANGE PARTITION p0 WITH TABLE `other`");

            assertThat(NODE.rows("SELECT count(DISTINCT _commit), count(*) FROM odd.docs$changes"))
                    .containsExactly("2|6");
            assertThat(db.rows("docs")).first().asString().contains("10:00:00.000000");
            assertThat(db.rows("docs")).last().asString().startsWith("[0.00001,6.02E+23,100.0,18446744073709551615,");
            assertThat(db.stateOf("docs")).isEqualTo("running|NULL");
            assertThat(db.rows("other")).isEmpty();
            assertThat(db.unequal()).isEmpty();
            assertThat(
                            NODE.rows(
                                    "SELECT since < (SELECT max(_time) FROM odd.docs$changes) FROM system.source_tables WHERE name = 'odd.docs'"))
                    .as("It was not copied again")
                    .containsExactly("true");
        }
    }

    @Test
    void aTransactionIsVisibleWholeWhileItsTablesAreWrittenAndVerified() throws SQLException {
        mysql.create(
                "bank",
                "CREATE TABLE accounts (id INT PRIMARY KEY, balance INT); CREATE TABLE moves (amount INT); INSERT INTO accounts VALUES (0, 0), (1, 0)");
        AtomicBoolean done = new AtomicBoolean();
        try (Connection teller = mysql.connect("bank");
                Statement statement = teller.createStatement()) {
            CompletableFuture<Void> load = CompletableFuture.runAsync(
                    () -> {
                        for (int i = 0; !done.get(); i++) {
                            transfer(statement, i);
                        }
                    },
                    task -> new Thread(task).start());
            NODE.run("CREATE SOURCE bank WITH (" + mysql.options("bank") + ")");
            try (Mirror db = new Mirror(mysql, NODE, "bank").synced()) {
                for (int read = 0; read < 30; read++) {
                    assertThat(
                                    NODE.rows(
                                            "SELECT (SELECT sum(balance) FROM bank.accounts) - (SELECT sum(amount) FROM bank.moves)"))
                            .containsExactly("0");
                }
                assertThat(db.unequal()).isEmpty();
                done.set(true);
                load.join();
                assertThat(db.synced().rows("accounts"))
                        .isEqualTo(mysql.rows("bank", "SELECT * FROM accounts ORDER BY id"));
                assertThat(db.unequal()).isEmpty();
            } finally {
                done.set(true);
            }
        }
    }

    @Test
    void aRefusalHasTheFix() {
        mysql.create("locked", "CREATE USER reader IDENTIFIED BY 's3cr3t-w0rd'; GRANT SELECT ON locked.* TO reader");
        String create = "CREATE SOURCE locked WITH (" + mysql.options("locked") + ")";

        NODE.refusal(create.replace("w0rd", "word"), ErrorCode.FORBIDDEN, "Check 'user' and 'password'");
        NODE.refusal(
                create.replace("tester", "reader"),
                ErrorCode.INVALID_DEFINITION,
                "GRANT REPLICATION SLAVE",
                "'reader'@'%'");
        NODE.refusal(
                create.replace(")", ", 'start' = 'binlog.000099:157')"),
                ErrorCode.INVALID_DEFINITION,
                "binlog.000099:157");
        mysql.run("", "SET GLOBAL binlog_row_image = MINIMAL");
        NODE.refusal(create, ErrorCode.INVALID_DEFINITION, "SET PERSIST binlog_row_image = 'FULL'");
        mysql.run("", "SET GLOBAL binlog_row_image = FULL");
    }

    private static void transfer(Statement statement, int nth) {
        try {
            statement.execute(
                    "BEGIN; UPDATE accounts SET balance = balance + %d WHERE id = %d; INSERT INTO moves VALUES (%1$d); COMMIT; DO sleep(0.002)"
                            .formatted(nth % 97, nth % 2));
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
