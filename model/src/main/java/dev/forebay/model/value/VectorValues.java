package dev.forebay.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ColumnType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/** Moves single {@link Values} into and out of vectors that have the form of {@code ArrowSchemas.field}. */
public final class VectorValues {
    private VectorValues() {}

    public static @Nullable Object read(ValueVector vector, ColumnType type, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        if (type instanceof ColumnType.Scalar scalar) {
            return readScalar(vector, scalar, row);
        }
        if (type instanceof ColumnType.StructOf struct) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            for (int i = 0; i < struct.members().size(); i++) {
                ColumnType.Member member = struct.members().get(i);
                members.put(member.name(), read(((StructVector) vector).getChildByOrdinal(i), member.type(), row));
            }
            return members;
        }
        return type instanceof ColumnType.Decimal
                ? vector.getObject(row)
                : readRepeated((ListVector) vector, type, row);
    }

    /** Writes rows in rising order, growing the vector. The value goes through {@link Values#coerce}. */
    public static void write(FieldVector vector, ColumnType type, int row, @Nullable Object value) {
        writeTyped(vector, type, row, value == null ? null : Values.coerce(type, value));
    }

    private static void writeTyped(FieldVector vector, ColumnType type, int row, @Nullable Object typed) {
        if (typed == null) {
            vector.setNull(row);
        } else if (type instanceof ColumnType.Scalar scalar) {
            writeScalar(vector, scalar, row, typed);
        } else if (type instanceof ColumnType.Decimal) {
            ((DecimalVector) vector).setSafe(row, (BigDecimal) typed);
        } else if (type instanceof ColumnType.StructOf struct) {
            StructVector members = (StructVector) vector;
            members.setIndexDefined(row);
            for (int i = 0; i < struct.members().size(); i++) {
                ColumnType.Member member = struct.members().get(i);
                writeTyped(
                        (FieldVector) members.getChildByOrdinal(i),
                        member.type(),
                        row,
                        ((Map<?, ?>) typed).get(member.name()));
            }
        } else {
            writeRepeated((ListVector) vector, type, row, typed);
        }
    }

    private static Object readRepeated(ListVector vector, ColumnType type, int row) {
        int start = vector.getElementStartIndex(row);
        int end = vector.getElementEndIndex(row);
        if (type instanceof ColumnType.MapOf map) {
            StructVector entries = (StructVector) vector.getDataVector();
            Map<@Nullable Object, @Nullable Object> values = new LinkedHashMap<>();
            for (int i = start; i < end; i++) {
                values.put(
                        read(entries.getChildByOrdinal(0), map.key(), i),
                        read(entries.getChildByOrdinal(1), map.value(), i));
            }
            return values;
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = start; i < end; i++) {
            values.add(read(vector.getDataVector(), ((ColumnType.ListOf) type).element(), i));
        }
        return values;
    }

    private static void writeRepeated(ListVector vector, ColumnType type, int row, Object value) {
        int start = vector.startNewValue(row);
        int next = start;
        if (type instanceof ColumnType.MapOf map) {
            StructVector entries = (StructVector) vector.getDataVector();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                entries.setIndexDefined(next);
                writeTyped((FieldVector) entries.getChildByOrdinal(0), map.key(), next, entry.getKey());
                writeTyped((FieldVector) entries.getChildByOrdinal(1), map.value(), next++, entry.getValue());
            }
        } else {
            for (Object element : (List<?>) value) {
                writeTyped(vector.getDataVector(), ((ColumnType.ListOf) type).element(), next++, element);
            }
        }
        vector.endValue(row, next - start);
    }

    private static Object readScalar(ValueVector vector, ColumnType.Scalar type, int row) {
        return switch (type) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, BLOB -> vector.getObject(row);
            case VARCHAR, JSON -> new String(((VarCharVector) vector).get(row), UTF_8);
            case UUID -> UUID.fromString(new String(((VarCharVector) vector).get(row), UTF_8));
            case DATE -> LocalDate.ofEpochDay(((DateDayVector) vector).get(row));
            case TIME -> LocalTime.MIDNIGHT.plus(((TimeMicroVector) vector).get(row), ChronoUnit.MICROS);
            case TIMESTAMP ->
                LocalDateTime.ofInstant(Micros.toInstant(((TimeStampVector) vector).get(row)), ZoneOffset.UTC);
            case TIMESTAMPTZ -> Micros.toInstant(((TimeStampVector) vector).get(row));
        };
    }

    private static void writeScalar(FieldVector vector, ColumnType.Scalar type, int row, Object value) {
        switch (type) {
            case BOOLEAN -> ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
            case TINYINT -> ((TinyIntVector) vector).setSafe(row, (Byte) value);
            case SMALLINT -> ((SmallIntVector) vector).setSafe(row, (Short) value);
            case INTEGER -> ((IntVector) vector).setSafe(row, (Integer) value);
            case BIGINT -> ((BigIntVector) vector).setSafe(row, (Long) value);
            case FLOAT -> ((Float4Vector) vector).setSafe(row, (Float) value);
            case DOUBLE -> ((Float8Vector) vector).setSafe(row, (Double) value);
            case VARCHAR, JSON, UUID ->
                ((VarCharVector) vector).setSafe(row, value.toString().getBytes(UTF_8));
            case BLOB -> ((VarBinaryVector) vector).setSafe(row, (byte[]) value);
            case DATE -> ((DateDayVector) vector).setSafe(row, Math.toIntExact(((LocalDate) value).toEpochDay()));
            case TIME -> ((TimeMicroVector) vector).setSafe(row, ((LocalTime) value).toNanoOfDay() / 1000);
            case TIMESTAMP ->
                ((TimeStampVector) vector).setSafe(row, Micros.of(((LocalDateTime) value).toInstant(ZoneOffset.UTC)));
            case TIMESTAMPTZ -> ((TimeStampVector) vector).setSafe(row, Micros.of((Instant) value));
        }
    }
}
