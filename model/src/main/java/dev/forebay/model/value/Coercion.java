package dev.forebay.model.value;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts values, and their text, to the class of a column type. The text of a nested value is JSON. */
final class Coercion {
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Coercion() {}

    static Object coerce(ColumnType type, Object value) {
        try {
            if (type instanceof ColumnType.Scalar scalar) {
                return scalar(scalar, value);
            }
            if (type instanceof ColumnType.Decimal decimal) {
                return NumberCoercion.decimal(value, decimal);
            }
            return nested(type, value instanceof String text ? JsonValues.parse(text, type) : value);
        } catch (Misfit misfit) {
            throw refusal(value, type, String.valueOf(misfit.getMessage()));
        }
    }

    static ForebayException refusal(Object value, ColumnType type, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_ROW, "%s does not fit %s: %s".formatted(Values.describe(value), type, reason));
    }

    /** The place of the member that {@code name} matches, or -1. */
    static int memberIndex(ColumnType.StructOf struct, String name) {
        List<ColumnType.Member> members = struct.members();
        for (int i = 0; i < members.size(); i++) {
            if (members.get(i).name().equals(name)) {
                return i;
            }
        }
        return members.stream()
                .map(member -> Names.fold(member.name()))
                .toList()
                .indexOf(Names.fold(name));
    }

    private static Object scalar(ColumnType.Scalar type, Object value) {
        return switch (type) {
            case BOOLEAN -> truth(value);
            case TINYINT -> (byte) NumberCoercion.whole(value, Byte.MIN_VALUE, Byte.MAX_VALUE);
            case SMALLINT -> (short) NumberCoercion.whole(value, Short.MIN_VALUE, Short.MAX_VALUE);
            case INTEGER -> (int) NumberCoercion.whole(value, Integer.MIN_VALUE, Integer.MAX_VALUE);
            case BIGINT -> NumberCoercion.whole(value, Long.MIN_VALUE, Long.MAX_VALUE);
            case FLOAT -> (float) NumberCoercion.approximate(value, true);
            case DOUBLE -> NumberCoercion.approximate(value, false);
            case VARCHAR -> text(value);
            case JSON -> JsonValues.checked(text(value));
            case BLOB -> bytes(value);
            case UUID -> uuid(value);
            case DATE -> TimeCoercion.date(value);
            case TIME -> TimeCoercion.time(value);
            case TIMESTAMP -> LocalDateTime.ofInstant(TimeCoercion.instant(value), ZoneOffset.UTC);
            case TIMESTAMPTZ -> TimeCoercion.instant(value);
        };
    }

    private static boolean truth(Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        return switch (Names.fold(value.toString().strip())) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw new Misfit("write true or false");
        };
    }

    private static String text(Object value) {
        if (!(value instanceof String text)) {
            throw new Misfit("it is not text");
        }
        if (!Values.isUnicode(text)) {
            throw new Misfit("it holds half of a surrogate pair, which is not Unicode text");
        }
        return text;
    }

    private static byte[] bytes(Object value) {
        try {
            return value instanceof byte[] bytes ? bytes : Base64.getDecoder().decode(text(value));
        } catch (IllegalArgumentException notBase64) {
            throw new Misfit("write bytes in Base64");
        }
    }

    private static UUID uuid(Object value) {
        if (value instanceof UUID uuid) {
            return uuid;
        }
        if (value instanceof String text && UUID_FORM.matcher(text.strip()).matches()) {
            return UUID.fromString(text.strip());
        }
        throw new Misfit("write a UUID as in 123e4567-e89b-12d3-a456-426614174000");
    }

    private static Object nested(ColumnType type, Object value) {
        if (type instanceof ColumnType.ListOf list) {
            if (!(value instanceof List<?> elements)) {
                throw new Misfit("it is not a list");
            }
            List<@Nullable Object> typed = new ArrayList<>(elements.size());
            elements.forEach(element -> typed.add(element == null ? null : coerce(list.element(), element)));
            return typed;
        }
        if (!(value instanceof Map<?, ?> entries)) {
            throw new Misfit("it is not an object or a map");
        }
        return type instanceof ColumnType.MapOf map ? map(map, entries) : struct((ColumnType.StructOf) type, entries);
    }

    private static Object map(ColumnType.MapOf type, Map<?, ?> entries) {
        Map<Object, @Nullable Object> typed = new LinkedHashMap<>();
        Set<Object> keys = new TreeSet<>(Values::compare);
        entries.forEach((given, value) -> {
            if (given == null) {
                throw new Misfit("a key is NULL");
            }
            Object key = coerce(type.key(), given);
            if (!keys.add(key)) {
                throw new Misfit("the key %s is given twice".formatted(Values.describe(key)));
            }
            typed.put(key, value == null ? null : coerce(type.value(), value));
        });
        return typed;
    }

    private static Object struct(ColumnType.StructOf type, Map<?, ?> fields) {
        Map<String, @Nullable Object> typed = new LinkedHashMap<>();
        type.members().forEach(member -> typed.put(member.name(), null));
        BitSet seen = new BitSet();
        fields.forEach((key, value) -> {
            String name = String.valueOf(key);
            int index = memberIndex(type, name);
            if (index < 0 || seen.get(index)) {
                throw new Misfit(
                        "the field %s is %s".formatted(Values.describe(name), index < 0 ? "unknown" : "given twice"));
            }
            seen.set(index);
            ColumnType.Member member = type.members().get(index);
            try {
                typed.put(member.name(), value == null ? null : coerce(member.type(), value));
            } catch (ForebayException misfit) {
                throw new ForebayException(
                        misfit.code(), "field '%s': %s".formatted(member.name(), misfit.getMessage()), misfit);
            }
        });
        return typed;
    }
}
