package dev.forebay.e2e.engines;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A column of every type, and rows that hold the edges of each. */
final class Samples {
    static final int COUNT = 5;

    private static final String LEAST = "0001-01-01T00:00:00";
    private static final String GREATEST = "9999-12-31T23:59:59.999999";
    private static final String JUST_BEFORE_1970 = "1969-12-31T23:59:59.999001";

    /** In {@link Engines#ZONE} this wall clock time came twice, and this instant fell in the second pass. */
    private static final String TWICE = "2021-11-07T01:30:00.000001";

    private static final String SECOND_PASS = "2021-11-07T06:30:00.000001";
    private static final String SOME_UUID = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6";

    /** The last row is NULL throughout. A map's keys are among {@code 1} and {@code 2}, so that SQL can ask for each. */
    static final List<Sample> COLUMNS = List.of(
            column("BOOLEAN", false, true, true, false),
            column("TINYINT", -128, 127, 0, -1),
            column("SMALLINT", -32768, 32767, 0, -1),
            column("INTEGER", Integer.MIN_VALUE, Integer.MAX_VALUE, 0, -1),
            column("BIGINT", Long.MIN_VALUE, Long.MAX_VALUE, 0, -1),
            column("FLOAT", "-Infinity", Float.MAX_VALUE, "NaN", 0.1f),
            column("DOUBLE", Double.MIN_VALUE, "Infinity", "NaN", -0.1),
            column("DECIMAL(9,2)", "-9999999.99", "9999999.99", "0", "-0.01"),
            column("DECIMAL(18,0)", "-" + "9".repeat(18), "9".repeat(18), "0", "-1"),
            column(
                    "DECIMAL(38,10)",
                    "-" + "9".repeat(28) + ".9999999999",
                    "9".repeat(28),
                    "-1844674407.3709551616",
                    "1e-10"),
            column("VARCHAR", "", "größe 水 😀", " 'a' \"b\" \\ ", "line\nbreak"),
            column("JSON", "{}", "{\"b\":[1,2.5],\"a\":\"é\"}", "7", "\"text\""),
            column("BLOB", "", "AP8=", "3q2+7w==", "gA=="),
            column("UUID", new UUID(0, 0), new UUID(-1, -1), SOME_UUID, new UUID(Long.MIN_VALUE, 1)),
            column("DATE", "0001-01-01", "9999-12-31", "1969-12-31", "1582-10-10"),
            column("TIME", "00:00:00", "23:59:59.999999", "12:00:00.5", "01:02:03"),
            column("TIMESTAMP", LEAST, GREATEST, JUST_BEFORE_1970, TWICE),
            column("TIMESTAMPTZ", LEAST, GREATEST, JUST_BEFORE_1970, SECOND_PASS),
            column(
                    "INTEGER[][]",
                    List.of(),
                    List.of(List.of(), list(1, null)),
                    list(null, List.of(2)),
                    List.of(List.of(3))),
            column(
                    "MAP(VARCHAR, DECIMAL(20,2))",
                    Map.of(),
                    Map.of("1", "-0.01", "2", "1e17"),
                    map("1", null),
                    Map.of("2", "5")),
            column(
                    "MAP(INTEGER, TIMESTAMP[])",
                    Map.of(1, List.of(LEAST, TWICE)),
                    Map.of(),
                    map(2, null),
                    Map.of(2, List.of())),
            column(
                    "STRUCT(seen TIMESTAMPTZ, uid UUID, clock TIME, tiny TINYINT)",
                    map("seen", null),
                    Map.of("seen", SECOND_PASS, "uid", SOME_UUID, "clock", "01:02:03.004005", "tiny", -128),
                    Map.of("seen", LEAST),
                    Map.of("tiny", 1)),
            column(
                    "STRUCT(label VARCHAR, data BLOB)[]",
                    list(null, Map.of("label", "b", "data", "AP8=")),
                    List.of(),
                    List.of(Map.of("label", ""), Map.of("data", "")),
                    List.of(Map.of("label", "é"))));

    /** @param values as a writer takes them */
    record Sample(String type, List<Object> values) {}

    private Samples() {}

    private static Sample column(String type, Object... values) {
        return new Sample(type, Arrays.asList(Arrays.copyOf(values, COUNT)));
    }

    private static List<Object> list(Object first, Object second) {
        return Arrays.asList(first, second);
    }

    private static Map<Object, Object> map(Object key, Object value) {
        return Collections.singletonMap(key, value);
    }
}
