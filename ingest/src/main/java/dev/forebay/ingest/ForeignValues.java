package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads single values of any Arrow type that {@link ForeignTypes} accepts, for {@link Values#coerce}. */
final class ForeignValues {
    private final DictionaryProvider dictionaries;

    ForeignValues(DictionaryProvider dictionaries) {
        this.dictionaries = dictionaries;
    }

    /** {@code wanted} decides whether bytes are text or a UUID, and whether a number is wanted as its text. */
    @Nullable
    Object read(FieldVector vector, int row, ColumnType wanted) {
        if (vector.isNull(row)) {
            return null;
        }
        if (vector.getField().getDictionary() != null) {
            FieldVector values = ForeignTypes.dictionary(vector.getField(), dictionaries);
            long index = ((BaseIntVector) vector).getValueAsLong(row);
            if (index < 0 || index >= values.getValueCount()) {
                throw misfit("its dictionary has no entry " + index);
            }
            return read(values, (int) index, wanted);
        }
        if (vector instanceof MapVector maps) {
            return map(maps, row, wanted);
        }
        if (vector instanceof StructVector structs) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            for (FieldVector child : structs.getChildrenFromFields()) {
                members.put(child.getName(), read(child, row, entryType(wanted, child.getName())));
            }
            return members;
        }
        if (vector.getField().getType().isComplex()) {
            return list(vector, row, wanted instanceof ColumnType.ListOf list ? list.element() : wanted);
        }
        Object value = flat(vector, row);
        if (value instanceof byte[] bytes) {
            return ForeignTypes.isText(vector.getField().getType()) ? text(bytes) : binary(bytes, wanted);
        }
        return wanted == ColumnType.Scalar.VARCHAR ? Values.toText(value) : value;
    }

    private Object list(FieldVector vector, int row, ColumnType element) {
        long start;
        long end;
        if (vector instanceof ListVector lists) {
            start = lists.getElementStartIndex(row);
            end = lists.getElementEndIndex(row);
        } else if (vector instanceof LargeListVector lists) {
            start = lists.getElementStartIndex(row);
            end = lists.getElementEndIndex(row);
        } else {
            start = ((FixedSizeListVector) vector).getElementStartIndex(row);
            end = ((FixedSizeListVector) vector).getElementEndIndex(row);
        }
        FieldVector elements = vector.getChildrenFromFields().get(0);
        List<@Nullable Object> values = new ArrayList<>();
        for (long i = start; i < end; i++) {
            values.add(read(elements, (int) i, element));
        }
        return values;
    }

    private Object map(MapVector vector, int row, ColumnType wanted) {
        List<FieldVector> entries = vector.getDataVector().getChildrenFromFields();
        ColumnType keyType = wanted instanceof ColumnType.MapOf map ? map.key() : ColumnType.Scalar.VARCHAR;
        Map<@Nullable Object, @Nullable Object> values = new LinkedHashMap<>();
        for (int i = vector.getElementStartIndex(row); i < vector.getElementEndIndex(row); i++) {
            Object key = read(entries.get(0), i, keyType);
            if (key != null && values.containsKey(key)) {
                throw misfit("the key %s is given twice".formatted(Values.describe(key)));
            }
            values.put(key, read(entries.get(1), i, entryType(wanted, String.valueOf(key))));
        }
        return values;
    }

    private static ColumnType entryType(ColumnType wanted, String name) {
        if (wanted instanceof ColumnType.StructOf struct) {
            for (ColumnType.Member member : struct.members()) {
                if (member.name().equalsIgnoreCase(name)) {
                    return member.type();
                }
            }
        }
        return wanted instanceof ColumnType.MapOf map ? map.value() : wanted;
    }

    private static Object flat(FieldVector vector, int row) {
        ArrowType type = vector.getField().getType();
        if (type instanceof ArrowType.Int integer) {
            long number = ((BaseIntVector) vector).getValueAsLong(row);
            return number >= 0 || integer.getIsSigned() ? number : new BigDecimal(Long.toUnsignedString(number));
        }
        if (type instanceof ArrowType.Timestamp || type instanceof ArrowType.Date || type instanceof ArrowType.Time) {
            ArrowBuf data = vector.getDataBuffer();
            long count = ((BaseFixedWidthVector) vector).getTypeWidth() == 4
                    ? data.getInt(row * 4L)
                    : data.getLong(row * 8L);
            try {
                return time(type, count);
            } catch (DateTimeException | ArithmeticException outOfRange) {
                throw misfit("%d is out of range for %s".formatted(count, type));
            }
        }
        if (vector instanceof Float2Vector halves) {
            return halves.getValueAsFloat(row);
        }
        return vector instanceof VariableWidthFieldVector bytes ? bytes.get(row) : vector.getObject(row);
    }

    private static Object time(ArrowType type, long count) {
        if (type instanceof ArrowType.Time time) {
            return LocalTime.ofNanoOfDay(
                    Duration.of(count, ForeignTypes.unit(time.getUnit())).toNanos());
        }
        if (type instanceof ArrowType.Timestamp timestamp) {
            Instant instant = Instant.EPOCH.plus(count, ForeignTypes.unit(timestamp.getUnit()));
            return timestamp.getTimezone() == null ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC) : instant;
        }
        return ((ArrowType.Date) type).getUnit() == DateUnit.DAY
                ? LocalDate.ofEpochDay(count)
                : Instant.ofEpochMilli(count);
    }

    private static Object binary(byte[] bytes, ColumnType wanted) {
        if (wanted == ColumnType.Scalar.UUID && bytes.length == 16) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            return new UUID(halves.getLong(), halves.getLong());
        }
        // Older writers of Parquet do not mark their text.
        return wanted == ColumnType.Scalar.VARCHAR || wanted == ColumnType.Scalar.JSON ? text(bytes) : bytes;
    }

    private static String text(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException notText) {
            throw misfit(Values.describe(new String(bytes, UTF_8)) + " is not UTF-8 text");
        }
    }

    private static ForebayException misfit(String reason) {
        return new ForebayException(ErrorCode.INVALID_ROW, reason);
    }
}
