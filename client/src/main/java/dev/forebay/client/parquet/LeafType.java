package dev.forebay.client.parquet;

import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * How one Parquet column holds values of a type that is not nested.
 *
 * @param isKey of a map, which the lake stores as text whatever its type
 */
record LeafType(SchemaElement element, ColumnType type, boolean isKey) {
    private static final int DECIMAL_BYTES = 16;
    private static final Set<ColumnType> TEXTS = Set.of(Scalar.VARCHAR, Scalar.JSON, Scalar.UUID);
    private static final Set<ConvertedType> SIGNED =
            Set.of(ConvertedType.INT_8, ConvertedType.INT_16, ConvertedType.INT_32, ConvertedType.INT_64);

    /** Whether the column is in the lake's form of the type. */
    boolean fits() {
        if (isKey || TEXTS.contains(type) || type == Scalar.TIME) {
            return is(Type.BYTE_ARRAY, ConvertedType.UTF8);
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return element.getConverted_type() == ConvertedType.DECIMAL
                    && element.getType() != Type.BYTE_ARRAY
                    && element.getType_length() <= DECIMAL_BYTES
                    && element.getScale() == decimal.scale()
                    && element.getPrecision() <= decimal.precision();
        }
        return switch ((Scalar) type) {
            case BOOLEAN -> isBare(Type.BOOLEAN);
            case TINYINT, SMALLINT, INTEGER -> isSigned(Type.INT32);
            case BIGINT -> isSigned(Type.INT64);
            case FLOAT -> isBare(Type.FLOAT);
            case DOUBLE -> isBare(Type.DOUBLE);
            case DATE -> is(Type.INT32, ConvertedType.DATE);
            case TIMESTAMP, TIMESTAMPTZ -> is(Type.INT64, ConvertedType.TIMESTAMP_MICROS) || countsMicros();
            default -> isBare(Type.BYTE_ARRAY);
        };
    }

    /** Whether the lake's form is narrower than what the column could hold, so that another writer may have strayed. */
    boolean reliesOnItsWriter() {
        return (isKey && type != Scalar.VARCHAR)
                || type == Scalar.TIME
                || type == Scalar.UUID
                || type == Scalar.TINYINT
                || type == Scalar.SMALLINT;
    }

    /** Of a value in {@link PlainValues}; 0 if it varies. */
    int widthBytes() {
        if (type instanceof ColumnType.Decimal) {
            return DECIMAL_BYTES;
        }
        return switch ((Scalar) type) {
            case BOOLEAN, TINYINT -> 1;
            case SMALLINT -> 2;
            case INTEGER, FLOAT, DATE -> 4;
            case BIGINT, DOUBLE, TIME, TIMESTAMP, TIMESTAMPTZ -> 8;
            case VARCHAR, JSON, UUID, BLOB -> 0;
        };
    }

    /** Decodes Parquet's plain encoding. */
    PlainValues decode(byte[] page, int start, int count) {
        if (element.getType() == Type.BYTE_ARRAY) {
            PlainValues stored = PlainValues.variable(page, start, count);
            boolean asStored = TEXTS.contains(type) || (type == Scalar.BLOB && !isKey);
            return asStored ? stored : StoredTexts.parse(stored, count, type, widthBytes());
        }
        if (type instanceof ColumnType.Decimal) {
            return PlainValues.fixed(decimals(page, start, count), 0);
        }
        if (widthBytes() >= Integer.BYTES) {
            return PlainValues.fixed(page, start);
        }
        int width = widthBytes();
        byte[] narrow = new byte[count * width];
        for (int i = 0; i < narrow.length; i++) {
            narrow[i] = type == Scalar.BOOLEAN
                    ? (byte) ((page[start + (i >>> 3)] >>> (i & 7)) & 1)
                    : page[start + i / width * Integer.BYTES + i % width];
        }
        return PlainValues.fixed(narrow, 0);
    }

    /** A bound from a footer. Empty where bounds do not order as the values do: those of floats leave NaN out. */
    Optional<StoredValue> bound(byte[] stored) {
        if (type instanceof ColumnType.Decimal) {
            byte[] wide = decimals(stored, 0, 1);
            return Optional.of(new StoredValue(
                    LittleEndian.getLong(wide, Long.BYTES), LittleEndian.getLong(wide, 0), new byte[0]));
        }
        if (type == Scalar.VARCHAR || type == Scalar.UUID) {
            return Optional.of(new StoredValue(0, 0, stored));
        }
        return switch (element.getType()) {
            case INT32 -> Optional.of(new StoredValue(LittleEndian.getInt(stored, 0), 0, new byte[0]));
            case INT64 -> Optional.of(new StoredValue(LittleEndian.getLong(stored, 0), 0, new byte[0]));
            default -> Optional.empty();
        };
    }

    private byte[] decimals(byte[] page, int start, int count) {
        byte[] wide = new byte[Math.multiplyExact(count, DECIMAL_BYTES)];
        Type physical = element.getType();
        int length = element.getType_length();
        for (int i = 0; i < count; i++) {
            int target = i * DECIMAL_BYTES;
            if (physical == Type.FIXED_LEN_BYTE_ARRAY) {
                int source = start + i * length;
                for (int nth = 0; nth < DECIMAL_BYTES; nth++) {
                    wide[target + nth] = nth < length ? page[source + length - 1 - nth] : (byte) (page[source] >> 7);
                }
            } else {
                long value = physical == Type.INT32
                        ? LittleEndian.getInt(page, start + i * Integer.BYTES)
                        : LittleEndian.getLong(page, start + i * Long.BYTES);
                LittleEndian.putLong(wide, target, value);
                LittleEndian.putLong(wide, target + Long.BYTES, value >> 63);
            }
        }
        return wide;
    }

    private boolean is(Type physical, ConvertedType meaning) {
        return element.getType() == physical && element.getConverted_type() == meaning;
    }

    private boolean isBare(Type physical) {
        return element.getType() == physical && !element.isSetConverted_type() && !element.isSetLogicalType();
    }

    private boolean isSigned(Type physical) {
        return isBare(physical) || SIGNED.stream().anyMatch(meaning -> is(physical, meaning));
    }

    private boolean countsMicros() {
        LogicalType meaning = element.getLogicalType();
        return element.getType() == Type.INT64
                && meaning != null
                && meaning.isSetTIMESTAMP()
                && meaning.getTIMESTAMP().getUnit().isSetMICROS();
    }
}
