package dev.forebay.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.spark.harness.SparkOnForebay;
import dev.forebay.spark.harness.SparkProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(SparkOnForebay.class)
class TypesTest {
    private static final String CREATE = """
            CREATE TABLE %s (id INT, "a.b `c`" BOOLEAN, i8 TINYINT, i16 SMALLINT, i64 BIGINT, f FLOAT, d DOUBLE,
              d9 DECIMAL(9,2), d18 DECIMAL(18,0), d38 DECIMAL(38,10), s VARCHAR, j JSON, b BLOB, u UUID, day DATE, t TIME,
              ts TIMESTAMP, tz TIMESTAMPTZ, l TINYINT[][], m MAP(VARCHAR, TIME), st STRUCT("x y" INT, z STRUCT("at" TIMESTAMP)),
              dated MAP(DATE, DOUBLE) %s)""";
    private static final String LEAST = """
            (1, false, -128, -32768, -9223372036854775808, '-inf', -1.5e-300, -9999999.99, -999999999999999999,
             '-9999999999999999999999999999.9999999999', '', '[]', '', '00000000-0000-0000-0000-000000000000', '0001-01-01',
             '00:00:00', '0001-01-01 00:00:00', '1500-02-28 00:00:00+00', [], MAP {}, {'x y': NULL, z: NULL}, MAP {})""";
    private static final String GREATEST = """
            (2, true, 127, 32767, 9223372036854775807, 1.1, 'nan', 0.01, 999999999999999999, '0.0000000001', 'é😀',
             '{"a": 1}', '\\x00\\xFF', 'ffffffff-ffff-ffff-ffff-fffffffffffe', '9999-12-31', '09:30:00.5',
             '9999-12-31 23:59:59.999999', '2024-03-31 01:30:00.000001+00', [[1, NULL], NULL, []],
             MAP {'k': TIME '23:59:59.999999', '': NULL}, {'x y': 7, z: {'at': TIMESTAMP '1969-12-31 23:59:59.5'}},
             MAP {DATE '2024-02-29': 0.5})""";
    private static final String SHOWN = """
            id, `a.b ``c```, i8, i16, i64, f, d, d9, d18, d38, s, j, hex(b), u, day, t, ts, tz, string(l), string(m), string(st)""";
    private static final List<String> ROWS = List.of(
            "1|false|-128|-32768|-9223372036854775808|-Infinity|-1.5E-300|-9999999.99|-999999999999999999"
                    + "|-9999999999999999999999999999.9999999999||[]||00000000-0000-0000-0000-000000000000|0001-01-01"
                    + "|00:00:00|0001-01-01T00:00|1500-02-28T00:00:00Z|[]|{}|{null, null}",
            "2|true|127|32767|9223372036854775807|1.1|NaN|0.01|999999999999999999|1E-10|é😀|{\"a\": 1}|00FF"
                    + "|ffffffff-ffff-ffff-ffff-fffffffffffe|9999-12-31|09:30:00.5|9999-12-31T23:59:59.999999"
                    + "|2024-03-31T01:30:00.000001Z|[[1, null], null, []]|{k -> 23:59:59.999999,  -> null}"
                    + "|{7, {1969-12-31 23:59:59.5}}",
            "3" + "|null".repeat(20));

    private final SparkProcess spark;
    private final ForebayClient forebay;

    TypesTest(SparkProcess spark, ForebayClient forebay) {
        this.spark = spark;
        this.forebay = forebay;
    }

    @Test
    void readsEveryTypeFromMemoryLogsAndBaseFiles() {
        fill("types", ", PRIMARY KEY (id)");
        assertRows("types");
        forebay.execute("CALL flush('types')");
        assertRows("types");
        forebay.execute("CALL compact('types')");
        assertRows("types");

        forebay.execute("INSERT INTO types VALUES " + LEAST);
        assertRows("types");
        assertThat(spark.sql("SELECT " + SHOWN + " FROM types")).hasSize(3);
        assertThat(spark.metric("parquetSplits")).isPositive();
        assertThat(spark.sql("SELECT DISTINCT " + SHOWN + " FROM `types$changes` ORDER BY id"))
                .isEqualTo(ROWS);
    }

    @Test
    void pushesDownNoFilterThatLosesARow() {
        fill("filtered", "");
        Map<String, String> expected = new LinkedHashMap<>();
        expected.put("`a.b ``c``` AND i8 = 127 AND i16 > 0 AND i64 >= 9223372036854775807", "2");
        expected.put(
                "d > 1e308 AND f = float(1.1) AND d9 = 0.01 AND d18 > 0 AND d38 > 0 AND s > 'z' AND b = X'00FF'", "2");
        expected.put(
                "day < DATE '0001-01-02' AND ts <= TIMESTAMP_NTZ '0001-01-01' AND tz = TIMESTAMP '1500-02-28 00:00:00Z'",
                "1");
        expected.put(
                "u <> 'FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFE' AND t < '1' AND j <> '{\"a\":1}' AND day < DATE '+12345-01-01'",
                "1,2");
        expected.put(
                "u IN ('nonsense', '00000000-0000-0000-0000-000000000000') AND t = '00:00:00' AND s < string(X'80')",
                "1");
        expected.put("(id = 1 OR id = 3) AND st.z IS NULL AND (i8 < 0 OR s IS NULL)", "1,3");
        expected.put("i64 IS NULL AND l IS NULL AND id IN (3, NULL)", "3");
        String query = expected.keySet().stream()
                .map(filter -> "SELECT array_join(sort_array(collect_list(id)), ',') FROM filtered WHERE " + filter)
                .collect(Collectors.joining(" UNION ALL "));

        assertThat(spark.sql(query)).containsExactlyElementsOf(expected.values());
        forebay.execute("CALL flush('filtered')");
        assertThat(spark.sql(query)).containsExactlyElementsOf(expected.values());
        assertThat(spark.metric("parquetSplits")).isPositive();
        assertThat(spark.metric("arrowSplits")).isZero();
    }

    private void fill(String table, String key) {
        forebay.execute(CREATE.formatted(table, key));
        forebay.execute("INSERT INTO " + table + " VALUES " + LEAST);
        forebay.execute("INSERT INTO " + table + " VALUES " + GREATEST);
        forebay.execute("INSERT INTO " + table + " (id) VALUES (3)");
    }

    /** The map whose keys are not text is read apart, since it takes its whole split away from Spark's reader. */
    private void assertRows(String table) {
        assertThat(spark.sql("SELECT " + SHOWN + " FROM " + table)).containsExactlyInAnyOrderElementsOf(ROWS);
        assertThat(spark.sql("SELECT id, string(dated) FROM " + table))
                .containsExactlyInAnyOrder("1|{}", "2|{2024-02-29 -> 0.5}", "3|null");
    }
}
