package dev.forebay.model.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes and reads single values as {@link Cells}. */
public final class CellValues {
    private CellValues() {}

    /** @param value of the one Java class of a type that is not nested */
    public static void add(ColumnType type, @Nullable Object value, ByteRun out) {
        if (value == null) {
            out.add(0);
            return;
        }
        if (type instanceof ColumnType.Decimal decimal) {
            addUnscaled(((BigDecimal) value).setScale(decimal.scale()).unscaledValue(), out);
            return;
        }
        switch ((ColumnType.Scalar) type) {
            case BOOLEAN -> addLong((Boolean) value ? 1 : 0, 1, out);
            case TINYINT -> addLong((Byte) value, 1, out);
            case SMALLINT -> addLong((Short) value, 2, out);
            case INTEGER -> addLong((Integer) value, 4, out);
            case BIGINT -> addLong((Long) value, 8, out);
            case FLOAT -> addLong(Float.floatToIntBits((Float) value), 4, out);
            case DOUBLE -> addDouble((Double) value, out);
            case VARCHAR, JSON, UUID -> addBytes(value.toString().getBytes(UTF_8), out);
            case BLOB -> addBytes((byte[]) value, out);
            case DATE -> addLong(((LocalDate) value).toEpochDay(), 4, out);
            case TIME -> addLong(((LocalTime) value).toNanoOfDay() / 1000, 8, out);
            case TIMESTAMP -> addLong(Micros.of(((LocalDateTime) value).toInstant(ZoneOffset.UTC)), 8, out);
            case TIMESTAMPTZ -> addLong(Micros.of((Instant) value), 8, out);
        }
    }

    /** Of a cell that is neither NULL nor nested. */
    public static Object read(ColumnType type, Cells row, int cell) {
        if (type instanceof ColumnType.Decimal decimal) {
            return new BigDecimal(row.getUnscaled(cell), decimal.scale());
        }
        return switch ((ColumnType.Scalar) type) {
            case BOOLEAN -> row.getLong(cell) != 0;
            case TINYINT -> (byte) row.getLong(cell);
            case SMALLINT -> (short) row.getLong(cell);
            case INTEGER -> (int) row.getLong(cell);
            case BIGINT -> row.getLong(cell);
            case FLOAT -> (float) row.getDouble(cell);
            case DOUBLE -> row.getDouble(cell);
            case VARCHAR, JSON -> new String(row.getBytes(cell), UTF_8);
            case UUID -> UUID.fromString(new String(row.getBytes(cell), UTF_8));
            case BLOB -> row.getBytes(cell);
            case DATE -> LocalDate.ofEpochDay(row.getLong(cell));
            case TIME -> LocalTime.ofNanoOfDay(row.getLong(cell) * 1000);
            case TIMESTAMP -> LocalDateTime.ofInstant(Micros.toInstant(row.getLong(cell)), ZoneOffset.UTC);
            case TIMESTAMPTZ -> Micros.toInstant(row.getLong(cell));
        };
    }

    public static void addLong(long number, int widthBytes, ByteRun out) {
        out.add(widthBytes + 1).addLittleEndian(number, widthBytes);
    }

    public static void addDouble(double number, ByteRun out) {
        addLong(Double.doubleToLongBits(number), Long.BYTES, out);
    }

    /** A decimal, given without its point. */
    public static void addUnscaled(BigInteger number, ByteRun out) {
        out.add(2 * Long.BYTES + 1)
                .addLittleEndian(number.longValue(), Long.BYTES)
                .addLittleEndian(number.shiftRight(Long.SIZE).longValue(), Long.BYTES);
    }

    public static void addBytes(byte[] bytes, ByteRun out) {
        out.addVarint(bytes.length + 1).add(bytes);
    }
}
