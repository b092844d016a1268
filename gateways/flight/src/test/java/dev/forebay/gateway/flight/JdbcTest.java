package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.StringJoiner;
import java.util.TimeZone;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Arrow's stock JDBC driver. */
class JdbcTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private Connection connection;
    private Statement statement;

    @BeforeEach
    void connect() throws SQLException {
        connection = DriverManager.getConnection(address());
        statement = connection.createStatement();
    }

    @AfterEach
    void disconnect() throws SQLException {
        statement.close();
        connection.close();
    }

    @Test
    void theExampleOfTheDocsRuns() throws SQLException {
        statement.executeUpdate("CREATE TABLE stock (id BIGINT PRIMARY KEY, item VARCHAR, units INT)");
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO stock VALUES (?, ?, ?)")) {
            for (int id = 0; id < 1000; id++) {
                insert.setLong(1, id);
                insert.setString(2, "it's item " + id);
                insert.setInt(3, 10);
                insert.addBatch();
            }
            insert.executeBatch();
        }
        try (PreparedStatement update =
                connection.prepareStatement("UPDATE stock SET units = units + ? WHERE id < ?")) {
            update.setInt(1, 5);
            update.setLong(2, 100);
            assertThat(update.executeUpdate()).isEqualTo(100);
        }

        assertThat(rows(statement.executeQuery("SELECT count(*), sum(units) FROM stock")))
                .containsExactly("1000|10500");
        assertThat(SERVER.rows("SELECT count(DISTINCT _commit) FROM stock$changes"))
                .containsExactly(List.of(2L));
    }

    @Test
    void eachWayOfRunningAWriteRunsItOnce() throws SQLException {
        assertThat(statement.execute("CREATE TABLE once (n INT)")).isFalse();
        assertThat(statement.execute("INSERT INTO once VALUES (1), (2)")).isFalse();
        assertThat(statement.getUpdateCount()).isEqualTo(2);
        assertThat(statement.executeUpdate("INSERT INTO once VALUES (3)")).isEqualTo(1);
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO once VALUES (?)")) {
            insert.setInt(1, 4);
            insert.execute();
            insert.setInt(1, 5);
            assertThat(insert.executeUpdate()).isEqualTo(1);
        }

        assertThat(rows(statement.executeQuery("FROM once ORDER BY n"))).containsExactly("1", "2", "3", "4", "5");
        assertThat(rows(statement.executeQuery("CALL savepoint('once', 'mark')"), "name"))
                .containsExactly("mark");
        assertThat(rows(statement.executeQuery("SHOW TABLES"))).contains("once");
        assertThat(rows(statement.executeQuery("FROM range(20000)"))).hasSize(20000);
        assertThat(rows(statement.executeQuery("FROM once WHERE false"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "VALUES ((?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"})
    void valuesOfEachTypeGoInAndOut(String source) throws SQLException {
        statement.execute("DROP TABLE IF EXISTS typed");
        statement.execute("""
                CREATE TABLE typed (b BOOLEAN, i TINYINT, f FLOAT, m DECIMAL(12,2), s VARCHAR, x BLOB, u UUID, d DATE, t TIME,
                  ts TIMESTAMP, tz TIMESTAMPTZ, j JSON)""");
        Calendar utc = Calendar.getInstance(TimeZone.getTimeZone("UTC"));
        Instant time = Instant.parse("2025-03-01T09:30:15.250Z");
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO typed " + source)) {
            insert.setBoolean(1, true);
            insert.setInt(2, -128);
            insert.setDouble(3, 1.5);
            insert.setBigDecimal(4, new BigDecimal("12.50"));
            insert.setString(5, "'); DROP TABLE typed; --\0😀");
            insert.setBytes(6, new byte[] {0, -1});
            insert.setString(7, new UUID(1, 2).toString());
            insert.setDate(8, new Date(Instant.parse("2025-03-01T00:00:00Z").toEpochMilli()), utc);
            insert.setTime(9, new Time(3_600_500), utc);
            insert.setTimestamp(10, Timestamp.from(time), utc);
            insert.setTimestamp(11, Timestamp.from(time), utc);
            insert.setNull(12, Types.VARCHAR);
            insert.executeUpdate();

            insert.setInt(2, 300);
            assertThatThrownBy(insert::executeUpdate).hasMessageContaining("300");
        }

        assertThat(SERVER.rows("SELECT * REPLACE (hex(x) AS x) FROM typed"))
                .containsExactly(Arrays.asList(
                        true,
                        (byte) -128,
                        1.5f,
                        new BigDecimal("12.50"),
                        "'); DROP TABLE typed; --\0😀",
                        "00FF",
                        new UUID(1, 2),
                        LocalDate.of(2025, 3, 1),
                        LocalTime.parse("01:00:00.5"),
                        LocalDateTime.ofInstant(time, ZoneOffset.UTC),
                        time,
                        null));
        try (PreparedStatement query =
                connection.prepareStatement("SELECT m, tz, [i] AS l FROM typed WHERE ts = ? AND i < ?")) {
            assertThat(query.getMetaData().getScale(1)).isEqualTo(2);
            query.setTimestamp(1, Timestamp.from(time), utc);
            query.setInt(2, 0);
            try (ResultSet row = query.executeQuery()) {
                assertThat(row.next()).isTrue();
                assertThat(row.getBigDecimal("m")).isEqualTo("12.50");
                assertThat(row.getTimestamp("tz", utc).toInstant()).isEqualTo(time);
                assertThat((Object[]) row.getArray("l").getArray()).containsExactly((byte) -128);
            }
        }
    }

    @Test
    void aBatchOfInsertsIsAtomicAndAnyOtherSaysHowFarItGot() throws SQLException {
        statement.execute("CREATE TABLE batched (k INT PRIMARY KEY, v TINYINT)");
        assertThatThrownBy(() -> runBatch("INSERT INTO batched (v, k) VALUES (?, ?)"))
                .hasMessageContainingAll("row 2", "300");
        assertThat(SERVER.count("batched")).isZero();

        statement.execute("INSERT INTO batched VALUES (0, 0), (1, 0)");
        assertThatThrownBy(() -> runBatch("UPDATE batched SET v = ? WHERE k = ?"))
                .hasMessageContainingAll("Row 2 of the parameters failed", "300");
        assertThat(rows(statement.executeQuery("FROM batched ORDER BY k"))).containsExactly("0|100", "1|0");
    }

    @Test
    void aPreparedStatementFollowsItsTable() throws SQLException {
        statement.execute("CREATE TABLE changing (a INT, b VARCHAR)");
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO changing (a) VALUES (?)");
                PreparedStatement query = connection.prepareStatement("FROM changing WHERE a = ?")) {
            statement.execute("ALTER TABLE changing DROP COLUMN b");
            statement.execute("ALTER TABLE changing ADD COLUMN c DATE");
            insert.setInt(1, 7);
            insert.executeUpdate();
            query.setInt(1, 7);
            assertThat(rows(query.executeQuery(), "a", "c")).containsExactly("7|null");
            query.setInt(1, 8);
            assertThat(rows(query.executeQuery())).isEmpty();
        }
    }

    @Test
    void metadataDescribesTheCatalog() throws SQLException {
        statement.execute("CREATE DATABASE \"Sh_op\"");
        statement.execute("CREATE DATABASE shoop");
        statement.execute(
                "CREATE TABLE sh_op.\"Or'ders\" (m DECIMAL(12,2), id BIGINT, tags VARCHAR[], PRIMARY KEY (id, m))");
        DatabaseMetaData metadata = connection.getMetaData();

        assertThat(rows(metadata.getCatalogs())).containsExactly("");
        assertThat(rows(metadata.getSchemas(null, "s%o_"), "TABLE_SCHEM")).containsExactlyInAnyOrder("Sh_op", "shoop");
        assertThat(rows(metadata.getSchemas("", "sh\\_op"), "TABLE_SCHEM")).containsExactly("Sh_op");
        assertThat(rows(metadata.getTableTypes())).containsExactly("TABLE");
        assertThat(rows(metadata.getTables(null, "sh%", "%", null), "TABLE_SCHEM", "TABLE_NAME"))
                .containsExactly("Sh_op|Or'ders");
        assertThat(rows(metadata.getTables(null, null, null, new String[] {"VIEW"})))
                .isEmpty();
        assertThat(rows(
                        metadata.getColumns(null, "Sh_op", "or'ders", null),
                        "COLUMN_NAME",
                        "TYPE_NAME",
                        "DECIMAL_DIGITS",
                        "IS_NULLABLE"))
                .containsExactly("m|DECIMAL|2|NO", "id|BIGINT|0|NO", "tags|VARCHAR[]|null|YES");
        assertThat(rows(metadata.getPrimaryKeys(null, "Sh_op", "Or'ders"), "COLUMN_NAME", "KEY_SEQ"))
                .containsExactly("id|1", "m|2");
        assertThat(rows(metadata.getImportedKeys(null, "Sh_op", "Or'ders"))).isEmpty();
    }

    @Test
    void everyQuestionAboutTheServerHasAnAnswer() throws ReflectiveOperationException, SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        for (Method question : DatabaseMetaData.class.getDeclaredMethods()) {
            if (question.getParameterCount() == 0
                    && (question.getReturnType().isPrimitive() || question.getReturnType() == String.class)
                    && !question.getName().equals("getUserName")) {
                assertThat(question.invoke(metadata)).as(question.getName()).isNotNull();
            }
        }
        assertThat(metadata.getDatabaseProductName()).isEqualTo("Forebay");
        assertThat(metadata.getDatabaseProductVersion()).matches("\\d+\\.\\d+.*");
        assertThat(metadata.getSystemFunctions()).isEqualTo("IFNULL");
        assertThat(metadata.supportsUnionAll()).isTrue();
        assertThat(metadata.supportsTransactions()).isFalse();
    }

    @Test
    void aRefusalKeepsItsMessage() {
        assertThatThrownBy(() -> statement.executeQuery("FROM nowhere"))
                .hasMessageContaining("Table nowhere does not exist");
        assertThatThrownBy(() -> statement.execute("BEGIN")).hasMessageContaining("BEGIN is not supported");
        assertThatThrownBy(() -> statement.executeQuery("SELECT ?")).hasMessageContaining("it has 1, and was given 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"database", "schema"})
    void anAddressThatChoosesAnotherDatabaseIsRefused(String setting) throws SQLException {
        try (Connection other = DriverManager.getConnection(address() + "&" + setting + "=shop");
                Connection usual = DriverManager.getConnection(address() + "&" + setting + "=default")) {
            assertThatThrownBy(() -> other.createStatement().executeQuery("SELECT 1"))
                    .hasMessageContaining(setting + "=shop is not supported");
            assertThat(rows(usual.createStatement().executeQuery("SELECT 1"))).containsExactly("1");
        }
    }

    private static String address() {
        return "jdbc:arrow-flight-sql://127.0.0.1:" + SERVER.port() + "?useEncryption=false";
    }

    private void runBatch(String sql) throws SQLException {
        try (PreparedStatement batch = connection.prepareStatement(sql)) {
            for (int row = 0; row < 2; row++) {
                batch.setInt(1, 100 + 200 * row);
                batch.setInt(2, row);
                batch.addBatch();
            }
            batch.executeBatch();
        }
    }

    /** The named columns of each row, or else all of them. */
    private static List<String> rows(ResultSet result, String... columns) throws SQLException {
        try (result) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 0;
                        i < (columns.length == 0 ? result.getMetaData().getColumnCount() : columns.length);
                        i++) {
                    row.add(String.valueOf(
                            columns.length == 0 ? result.getObject(i + 1) : result.getObject(columns[i])));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }
}
