package dev.forebay.sources.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Widening;
import dev.forebay.model.value.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a record's values into a column's. They are of the classes that {@link Values} lists, or of those here, at any
 * depth.
 */
public final class Cells {
    private static final int NODE_BYTES = 64;

    private Cells() {}

    /** A number of JSON, with all of its digits. */
    public record Digits(String text) {
        @Override
        public String toString() {
            return text;
        }
    }

    /** Text that is JSON itself, where a plain string would be quoted. */
    public record Json(String text) {}

    /** A nested value that has a column's form already. */
    public record Typed(Object value) {}

    /** A large value that an update has left alone, and that the record does not hold. */
    public enum Unchanged {
        VALUE
    }

    public static ForebayException bad(String reason) {
        return new ForebayException(ErrorCode.INVALID_ROW, reason);
    }

    /** Refuses to lose anything, as {@link Values#coerce} does. */
    public static Object as(ColumnType type, Object value) {
        if (type == ColumnType.Scalar.JSON) {
            return Values.coerce(type, JsonTree.write(value));
        } else if (value instanceof Json json) {
            return Values.coerce(type, json.text());
        } else if (value instanceof Typed typed) {
            return Values.coerce(type, typed.value());
        } else if (value instanceof List<?> || value instanceof Map<?, ?>) {
            return Values.coerce(type, nested(type, value));
        } else if (value instanceof Float single && type == ColumnType.Scalar.DOUBLE) {
            return Widening.toDouble(single);
        } else if (type == ColumnType.Scalar.VARCHAR) {
            return Values.coerce(type, value instanceof byte[] bytes ? text(bytes, "its value") : Values.toText(value));
        }
        return Values.coerce(
                type, value instanceof Digits && type != ColumnType.Scalar.BLOB ? value.toString() : value);
    }

    /** About its bytes on the heap. */
    public static long weightOf(@Nullable Object value) {
        long bytes = NODE_BYTES;
        if (value instanceof Map<?, ?> map) {
            bytes += weightOf(map.values()) + (long) NODE_BYTES * map.size();
        } else if (value instanceof Collection<?> parts) {
            for (Object part : parts) {
                bytes += weightOf(part);
            }
        } else if (value instanceof String text) {
            bytes += 2L * text.length();
        } else if (value instanceof Json json) {
            bytes += 2L * json.text().length();
        } else if (value instanceof byte[] blob) {
            bytes += blob.length;
        }
        return bytes;
    }

    static String text(byte[] bytes, String subject) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException notText) {
            throw bad(subject + " is not text in UTF-8");
        }
    }

    private static Object nested(ColumnType type, Object value) {
        if (value instanceof List<?> elements && type instanceof ColumnType.ListOf list) {
            return elements.stream()
                    .map(element -> element == null ? null : as(list.element(), element))
                    .toList();
        }
        if (!(value instanceof Map<?, ?> entries) || !type.isNested() || type instanceof ColumnType.ListOf) {
            throw bad("%s does not fit %s: it is an %s"
                    .formatted(
                            Values.describe(JsonTree.write(value)),
                            type,
                            value instanceof List<?> ? "array" : "object"));
        }
        Map<Object, @Nullable Object> typed = new LinkedHashMap<>();
        entries.forEach((key, entry) -> {
            if (type instanceof ColumnType.MapOf map) {
                typed.put(as(map.key(), key), entry == null ? null : as(map.value(), entry));
            } else if (entry != null) {
                typed.put(key, as(memberOf((ColumnType.StructOf) type, key.toString()), entry));
            }
        });
        return typed;
    }

    private static ColumnType memberOf(ColumnType.StructOf struct, String name) {
        for (ColumnType.Member member : struct.members()) {
            if (member.name().equalsIgnoreCase(name)) {
                return member.type();
            }
        }
        throw bad("%s has no field %s, and a STRUCT cannot gain one; a column of type JSON can"
                .formatted(struct, Values.describe(name)));
    }
}
