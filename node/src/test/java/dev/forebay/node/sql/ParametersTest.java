package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Signature;
import dev.forebay.model.service.Statements;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.value.TypedValue;
import dev.forebay.model.value.VectorValues;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParametersTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @BeforeAll
    static void createTables() {
        NODE.run("""
                CREATE TABLE t (id INT, day DATE, name VARCHAR, amount DECIMAL(12,2), PRIMARY KEY (id, day)) PARTITIONED BY (day);
                INSERT INTO t VALUES (1, '2025-01-01', 'a', 1), (2, '2025-01-02', 'b', 2);
                CALL flush('t');
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT * FROM t WHERE id = ? AND day > ? AND name LIKE ? LIMIT ?      | INTEGER DATE VARCHAR BIGINT
            SELECT ?, '?', "id" AS "?" FROM t /* ? */ WHERE amount IN (?, ?)      | VARCHAR DECIMAL(12,2) DECIMAL(12,2)
            FROM t WHERE $2 IS NULL OR day = $2 OR id = $1                        | INTEGER DATE
            SELECT CAST(? AS DOUBLE[]), ? * t.amount, ? + 1, ? + ? FROM t         | DOUBLE[] DECIMAL(12,2) INTEGER VARCHAR VARCHAR
            FROM t AT (TIMESTAMP => ?) WHERE id = ?                               | TIMESTAMPTZ INTEGER
            UPDATE t SET amount = amount + ?, name = ? WHERE id=?AND day = ?      | DECIMAL(12,2) VARCHAR INTEGER DATE
            DELETE FROM t WHERE day BETWEEN ? AND ?                               | DATE DATE
            INSERT INTO t (day, id) VALUES (?, ?)                                 | DATE INTEGER
            INSERT INTO t VALUES (?, current_date, upper(?), ?), (?, ?, 'x', 1)   | INTEGER VARCHAR DECIMAL(12,2) INTEGER DATE
            CALL restore('t', ?)                                                  | TIMESTAMPTZ
            """)
    void aParameterTakesTheTypeOfItsPlace(String statement, String types) {
        assertThat(prepare(statement).parameters()).map(ColumnType::toString).containsExactly(types.split(" "));
    }

    @Test
    void aPreparedQueryHasTheColumnsOfItsResult() {
        assertThat(prepare("SELECT amount * ? AS a, name FROM t WHERE id = ?")
                        .result()
                        .getFields())
                .map(field -> field.getName() + " " + field.getMetadata().get(Statements.SQL_TYPE_KEY))
                .containsExactly("a DECIMAL(18,4)", "name VARCHAR");
        assertThatThrownBy(() -> prepare("SELECT missing FROM t WHERE id = ?")).hasMessageContaining("missing");
        assertThatThrownBy(() -> prepare("FROM read_csv(?)")).hasMessageContaining("read_csv is not allowed");
    }

    @Test
    void everyValueComesBackAsItWasSent() {
        ColumnType nested = new ColumnType.MapOf(
                Scalar.DATE,
                new ColumnType.StructOf(
                        List.of(new ColumnType.Member("a'?\"", new ColumnType.ListOf(Scalar.VARCHAR)))));
        List<TypedValue> values = List.of(
                text("'); DROP TABLE t; -- ? $1 \0 \\ 😀"),
                text(""),
                new TypedValue(Scalar.VARCHAR, null),
                new TypedValue(Scalar.DATE, null),
                new TypedValue(Scalar.BIGINT, Long.MIN_VALUE),
                new TypedValue(Scalar.TINYINT, -128),
                new TypedValue(Scalar.BOOLEAN, true),
                new TypedValue(Scalar.DOUBLE, Double.NaN),
                new TypedValue(Scalar.DOUBLE, Double.MIN_VALUE),
                new TypedValue(Scalar.DOUBLE, -0.0),
                new TypedValue(Scalar.FLOAT, Float.NEGATIVE_INFINITY),
                new TypedValue(new ColumnType.Decimal(38, 10), "-9999999999999999999999999999.9999999999"),
                new TypedValue(Scalar.BLOB, new byte[] {0, -1, '\\'}),
                new TypedValue(Scalar.BLOB, new byte[0]),
                new TypedValue(Scalar.UUID, new UUID(-1, 2)),
                new TypedValue(Scalar.JSON, "{\"a\": [1]}"),
                new TypedValue(Scalar.DATE, "0001-01-01"),
                new TypedValue(Scalar.TIME, "23:59:59.999999"),
                new TypedValue(Scalar.TIMESTAMP, "9999-12-31T23:59:59.999999"),
                new TypedValue(Scalar.TIMESTAMPTZ, "1969-12-31T23:59:59.5Z"),
                new TypedValue(new ColumnType.ListOf(Scalar.INTEGER), List.of()),
                new TypedValue(
                        new ColumnType.ListOf(Scalar.INTEGER),
                        IntStream.range(0, 5000).boxed().toList()),
                new TypedValue(nested, Map.of()),
                new TypedValue(nested, Map.of("2025-01-01", Map.of("a'?\"", Arrays.asList("']", null)))));
        String query = "SELECT " + String.join(", ", Collections.nCopies(values.size(), "?"));

        try (BatchStream result = execute(query, TypedValue.fromJson(TypedValue.toJson(values)))) {
            assertThat(result.next()).isTrue();
            assertThat(TypedValue.toJson(result.batch().getFieldVectors().stream()
                            .map(vector -> {
                                ColumnType type =
                                        ArrowSchemas.typeOf(vector.getField()).orElseThrow();
                                return new TypedValue(type, VectorValues.read(vector, type, 0));
                            })
                            .toList()))
                    .isEqualTo(TypedValue.toJson(values));
        }
    }

    @Test
    void aParameterPrunesAsAConstantDoes() {
        assertThat(rows(
                        "EXPLAIN FROM t WHERE day = ? AND id = ?",
                        text("2025-01-02"),
                        new TypedValue(Scalar.BIGINT, 2)))
                .isEqualTo(NODE.rows("EXPLAIN FROM t WHERE day = '2025-01-02' AND id = 2"))
                .contains("t|partitions|1|2|1 pruned");
        assertThat(rows(
                        "SELECT count(*) FROM t AT (TIMESTAMP => ?) WHERE name > ?",
                        new TypedValue(Scalar.TIMESTAMPTZ, Instant.now().truncatedTo(ChronoUnit.MICROS)),
                        text("a")))
                .containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void aWriteTakesParametersAndCountsItsRows(String key) {
        NODE.run("DROP TABLE IF EXISTS w; CREATE TABLE w (k INT %s, v VARCHAR)".formatted(key));

        assertThat(changed(
                        "INSERT INTO w SELECT i, ? FROM range(?) r(i)", text("it's"), new TypedValue(Scalar.BIGINT, 5)))
                .isEqualTo("5");
        assertThat(changed("UPDATE w SET v = v || ? WHERE k < ?", text("?"), text("2")))
                .isEqualTo("2");
        assertThat(changed("DELETE FROM w WHERE v = ?", text("it's"))).isEqualTo("3");
        assertThat(NODE.rows("FROM w ORDER BY k")).containsExactly("0|it's?", "1|it's?");
        assertThat(changed("DELETE FROM w")).isEqualTo("2");
        assertThat(changed("TRUNCATE w")).isEqualTo("0");
    }

    @Test
    void parametersThatMakeNoSenseAreRefused() {
        NODE.refusal("SELECT ?, $1", ErrorCode.SYNTAX_ERROR, "all as ?");
        NODE.refusal("SELECT $0", ErrorCode.SYNTAX_ERROR, "numbered from 1");
        NODE.refusal("SELECT $99999999999", ErrorCode.LIMIT_EXCEEDED, "at most 10000 parameters");
        assertThatThrownBy(() -> rows("SELECT 1", text("a"))).hasMessageContaining("it has 0, and was given 1");
        assertThatThrownBy(() -> rows("FROM ?", text("t"))).hasMessageContaining("syntax error");
    }

    private static TypedValue text(String value) {
        return new TypedValue(Scalar.VARCHAR, value);
    }

    private static Signature prepare(String statement) {
        return NODE.backend().statements().prepare(statement, new Cancellation());
    }

    private static BatchStream execute(String statement, List<TypedValue> values) {
        return NODE.backend().statements().execute(statement, values, new Cancellation());
    }

    private static List<String> rows(String query, TypedValue... values) {
        return SqlNode.drain(execute(query, List.of(values)));
    }

    private static String changed(String statement, TypedValue... values) {
        try (BatchStream result = execute(statement, List.of(values))) {
            return result.batch().getSchema().getCustomMetadata().get(Statements.CHANGED_ROWS_KEY);
        }
    }
}
