package dev.forebay.model.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/** Seeded values of any type, with the edges and repeats that plain random numbers miss. */
public final class RandomValues {
    private static final List<String> TEXTS =
            List.of("", "a", "ab", "é", "\uFFFD", "😀", "same first bytes 1", "same first bytes 2");
    private static final List<Double> DOUBLES =
            List.of(0.0, -0.0, 1.5, -1.5, -2.25, Double.NaN, Double.NEGATIVE_INFINITY);

    private RandomValues() {}

    public static FieldVector vector(ColumnType type, int rows, Random random, BufferAllocator allocator) {
        FieldVector vector = ArrowSchemas.field("c", type).createVector(allocator);
        vector.allocateNew();
        boolean withNulls = random.nextBoolean();
        for (int row = 0; row < rows; row++) {
            VectorValues.write(vector, type, row, withNulls ? orNull(type, random) : value(type, random));
        }
        vector.setValueCount(rows);
        return vector;
    }

    public static Object value(ColumnType type, Random random) {
        if (type instanceof ColumnType.Scalar scalar) {
            return scalar(scalar, random);
        }
        if (type instanceof ColumnType.Decimal decimal) {
            BigInteger unscaled = new BigInteger(random.nextInt(3 * decimal.precision()), random);
            return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), decimal.scale());
        }
        Map<Object, Object> entries = new LinkedHashMap<>();
        if (type instanceof ColumnType.StructOf struct) {
            struct.members().forEach(member -> entries.put(member.name(), orNull(member.type(), random)));
            return entries;
        }
        IntStream size = IntStream.range(0, random.nextInt(4));
        if (type instanceof ColumnType.MapOf map) {
            size.forEach(unused -> entries.put(value(map.key(), random), orNull(map.value(), random)));
            return entries;
        }
        return size.mapToObj(unused -> orNull(((ColumnType.ListOf) type).element(), random))
                .toList();
    }

    private static Object orNull(ColumnType type, Random random) {
        return random.nextInt(4) == 0 ? null : value(type, random);
    }

    private static Object scalar(ColumnType.Scalar type, Random random) {
        int small = random.nextInt(21) - 10;
        String text = TEXTS.get(random.nextInt(TEXTS.size()));
        return switch (type) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT, SMALLINT, INTEGER -> small * 12;
            case BIGINT -> small * (Long.MAX_VALUE / 10);
            case FLOAT, DOUBLE -> DOUBLES.get(random.nextInt(DOUBLES.size()));
            case VARCHAR -> text;
            case JSON -> "[" + small + "]";
            case BLOB -> text.getBytes(UTF_8);
            case UUID -> new UUID(small, -small);
            case DATE -> LocalDate.ofEpochDay(small * 1000L);
            case TIME -> LocalTime.NOON.plusNanos(small * 1000L);
            case TIMESTAMP -> LocalDateTime.of(1970, 1, 1, 0, 0).plusNanos(small * 1000L);
            case TIMESTAMPTZ -> Instant.EPOCH.plusMillis(small);
        };
    }
}
