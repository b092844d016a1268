package dev.forebay.lake;

import static dev.forebay.model.table.ColumnType.Scalar.BIGINT;
import static dev.forebay.model.table.ColumnType.Scalar.BLOB;
import static dev.forebay.model.table.ColumnType.Scalar.INTEGER;
import static dev.forebay.model.table.ColumnType.Scalar.TIME;
import static dev.forebay.model.table.ColumnType.Scalar.TINYINT;
import static dev.forebay.model.table.ColumnType.Scalar.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Edge values of every type. */
public final class Samples {
    private Samples() {}

    public static List<ColumnType> flatTypes() {
        return Stream.<ColumnType>concat(
                        Arrays.stream(ColumnType.Scalar.values()),
                        Stream.of(
                                new ColumnType.Decimal(3, 1),
                                new ColumnType.Decimal(9, 9),
                                new ColumnType.Decimal(18, 2),
                                new ColumnType.Decimal(19, 0),
                                new ColumnType.Decimal(38, 9)))
                .toList();
    }

    /** Each flat type alone, in a list, and as the key and the value of a map; then structs, and deeper mixes. */
    public static List<ColumnType> allTypes() {
        List<ColumnType> types = new ArrayList<>(flatTypes());
        flatTypes().forEach(type -> types.add(new ColumnType.ListOf(type)));
        flatTypes().forEach(type -> types.add(new ColumnType.MapOf(type, type)));
        ColumnType plain = new ColumnType.StructOf(List.of(
                new ColumnType.Member("element", TINYINT), new ColumnType.Member("id", ColumnType.Scalar.UUID)));
        ColumnType odd = new ColumnType.StructOf(List.of(
                new ColumnType.Member("a b", TIME),
                new ColumnType.Member("a_b", BIGINT),
                new ColumnType.Member("1'\"é", new ColumnType.ListOf(plain))));
        ColumnType single = new ColumnType.StructOf(List.of(new ColumnType.Member("array", INTEGER)));
        types.addAll(List.of(
                plain,
                odd,
                new ColumnType.ListOf(single),
                new ColumnType.ListOf(new ColumnType.ListOf(odd)),
                new ColumnType.MapOf(INTEGER, odd),
                new ColumnType.ListOf(new ColumnType.MapOf(VARCHAR, new ColumnType.ListOf(BLOB))),
                new ColumnType.StructOf(List.of(new ColumnType.Member("x.y", new ColumnType.MapOf(TIME, odd))))));
        return types;
    }

    /** A table with an {@code id} and a column of each type. */
    public static Tables tableOf(String name, List<ColumnType> types) {
        Tables table = Tables.named(name).column("id", INTEGER);
        IntStream.range(0, types.size()).forEach(i -> table.column("column " + i, types.get(i)));
        return table;
    }

    /** Rows for {@link #tableOf} that hold every sample, and NULL. */
    public static List<Change> rowsOf(List<ColumnType> types) {
        List<List<Object>> columns =
                types.stream().map(type -> withNull(of(type))).toList();
        int count = columns.stream().mapToInt(List::size).max().orElseThrow();
        return IntStream.range(0, count)
                .mapToObj(id -> Change.row(Stream.concat(
                                Stream.of(id), columns.stream().map(values -> values.get(id % values.size())))
                        .toArray()))
                .toList();
    }

    /** Different values, none of them NULL. */
    public static List<Object> of(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return List.of(List.of(), withNull(of(list.element())));
        }
        if (type instanceof ColumnType.MapOf map) {
            List<Object> values = withNull(of(map.value()));
            Map<Object, Object> entries = new LinkedHashMap<>();
            of(map.key()).forEach(key -> entries.put(key, values.get(entries.size() % values.size())));
            return List.of(Map.of(), entries);
        }
        if (type instanceof ColumnType.StructOf struct) {
            Map<String, Object> full = new LinkedHashMap<>();
            Map<String, Object> blank = new LinkedHashMap<>();
            for (ColumnType.Member member : struct.members()) {
                full.put(member.name(), of(member.type()).get(1));
                blank.put(member.name(), null);
            }
            return List.of(blank, full);
        }
        if (type instanceof ColumnType.Decimal decimal) {
            BigDecimal most = new BigDecimal(new BigInteger("9".repeat(decimal.precision())), decimal.scale());
            return List.of(most.negate(), BigDecimal.valueOf(0, decimal.scale()), most.ulp(), most);
        }
        return scalars((ColumnType.Scalar) type);
    }

    /** Equal for equal rows, which lists that hold byte arrays are not. */
    public static Object comparable(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        if (value instanceof Change change) {
            return comparable(change.values());
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Samples::comparable).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> entries = new HashMap<>();
            map.forEach((key, entry) -> entries.put(comparable(key), comparable(entry)));
            return entries;
        }
        return value;
    }

    public static void assertSameRows(List<?> actual, List<?> expected) {
        assertThat(actual.stream().map(Samples::comparable))
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map(Samples::comparable).toList());
    }

    private static List<Object> scalars(ColumnType.Scalar type) {
        List<LocalDateTime> times = Stream.of(
                        "0001-01-01T00:00:00",
                        "1582-10-10T12:00:00",
                        "1969-12-31T23:59:59.999999",
                        "2024-02-29T03:04:05.12",
                        "9999-12-31T23:59:59.999999")
                .map(LocalDateTime::parse)
                .toList();
        return switch (type) {
            case BOOLEAN -> List.of(false, true);
            case TINYINT -> List.of(Byte.MIN_VALUE, (byte) 0, Byte.MAX_VALUE);
            case SMALLINT -> List.of(Short.MIN_VALUE, (short) 0, Short.MAX_VALUE);
            case INTEGER -> List.of(Integer.MIN_VALUE, 0, Integer.MAX_VALUE);
            case BIGINT -> List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE);
            case FLOAT -> List.of(Float.NEGATIVE_INFINITY, 0f, Float.MIN_VALUE, 0.1f, Float.MAX_VALUE, Float.NaN);
            case DOUBLE -> List.of(Double.NEGATIVE_INFINITY, 0d, Double.MIN_VALUE, 0.1, Double.MAX_VALUE, Double.NaN);
            case VARCHAR -> List.of(" a ", "..", "__empty__", "a'b\"\\\n\0", "a/b%2F*?[x]{y}", "k:1,x:2=#+", "é😀");
            case JSON -> List.of("null", "{\"a\": [1.50, \"é\"]}");
            case BLOB -> List.of(new byte[] {0, -1, '\\', '\''}, new byte[] {'a'});
            case UUID -> List.of(new UUID(0, 0), new UUID(-1, -2));
            case DATE -> times.stream().<Object>map(LocalDateTime::toLocalDate).toList();
            case TIME ->
                List.of(
                        LocalTime.MIDNIGHT,
                        LocalTime.parse("09:00:00.05"),
                        LocalTime.parse("09:00:00.5"),
                        LocalTime.parse("23:59:59.999999"));
            case TIMESTAMP -> List.copyOf(times);
            case TIMESTAMPTZ ->
                times.stream()
                        .<Object>map(time -> time.toInstant(ZoneOffset.UTC))
                        .toList();
        };
    }

    private static List<Object> withNull(List<Object> values) {
        List<Object> all = new ArrayList<>(values);
        all.add(1, null);
        return all;
    }
}
