package dev.forebay.model.value;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** Converts values, and their text, to the class of a column type. */
final class Coercion {
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Coercion() {}

    static Object coerce(ColumnType type, Object value) {
        try {
            if (type instanceof ColumnType.Scalar scalar) {
                return scalar(scalar, value);
            }
            if (type instanceof ColumnType.Decimal decimal) {
                BigDecimal scaled = number(value).setScale(decimal.scale(), RoundingMode.UNNECESSARY);
                if (scaled.precision() > decimal.precision()) {
                    throw new ArithmeticException();
                }
                return scaled;
            }
            return type instanceof ColumnType.ListOf ? (List<?>) value : (Map<?, ?>) value;
        } catch (ArithmeticException | IllegalArgumentException | ClassCastException | DateTimeException misfit) {
            throw new ForebayException(
                    ErrorCode.INVALID_ROW, "'%s' does not fit %s".formatted(Values.toText(value), type), misfit);
        }
    }

    private static Object scalar(ColumnType.Scalar type, Object value) {
        return switch (type) {
            case BOOLEAN ->
                (value.equals("true") || value.equals("false")) ? Boolean.valueOf(value.toString()) : (Boolean) value;
            case TINYINT -> number(value).byteValueExact();
            case SMALLINT -> number(value).shortValueExact();
            case INTEGER ->
                value instanceof Integer ? value : (Object) number(value).intValueExact();
            case BIGINT ->
                value instanceof Long ? value : (Object) number(value).longValueExact();
            case FLOAT -> value instanceof Number number ? number.floatValue() : Float.parseFloat((String) value);
            case DOUBLE -> value instanceof Number number ? number.doubleValue() : Double.parseDouble((String) value);
            case VARCHAR, JSON -> (String) value;
            case BLOB -> value instanceof String text ? Base64.getDecoder().decode(text) : (byte[]) value;
            case UUID ->
                value instanceof String text && UUID_FORM.matcher(text).matches()
                        ? UUID.fromString(text)
                        : (UUID) value;
            case DATE -> value instanceof String text ? LocalDate.parse(text) : (LocalDate) value;
            case TIME -> value instanceof String text ? LocalTime.parse(text) : (LocalTime) value;
            case TIMESTAMP ->
                value instanceof String text ? LocalDateTime.parse(text.replace(' ', 'T')) : (LocalDateTime) value;
            case TIMESTAMPTZ -> value instanceof String text ? instant(text.replace(' ', 'T')) : (Instant) value;
        };
    }

    private static Instant instant(String text) {
        return text.matches(".*T.*[Z+-].*")
                ? OffsetDateTime.parse(text).toInstant()
                : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
    }

    private static BigDecimal number(Object value) {
        return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
    }
}
