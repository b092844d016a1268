package dev.forebay.sources.kafka.format;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.JsonValues;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads Avro's binary encoding. Avro's own reader allocates whatever a damaged length asks for, so it is not used. */
final class AvroDatum {
    private final AvroSchema schemas;
    private final ByteBuffer bytes;
    private int elements;

    private AvroDatum(AvroSchema schemas, ByteBuffer bytes) {
        this.schemas = schemas;
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** As values that {@link Cells} takes. */
    static @Nullable Object read(AvroSchema schema, byte[] record, int start) {
        ByteBuffer bytes = ByteBuffer.wrap(record).position(start);
        try {
            Object datum = new AvroDatum(schema, bytes).value(schema.root(), 0);
            if (bytes.hasRemaining()) {
                throw damaged("more follows its last field");
            }
            return datum;
        } catch (BufferUnderflowException cutShort) {
            throw damaged("it ends too early");
        }
    }

    private @Nullable Object value(Schema schema, int depth) {
        if (elements++ > JsonValues.MAX_ELEMENTS || depth > JsonValues.MAX_DEPTH) {
            throw Cells.bad("it has more than %d values, or %d levels"
                    .formatted(JsonValues.MAX_ELEMENTS, JsonValues.MAX_DEPTH));
        }
        Object plain = plain(schema, depth);
        Optional<LogicalType> logical = schemas.logicalTypeOf(schema);
        return plain == null || logical.isEmpty()
                ? plain
                : logical.get().reader().apply(plain);
    }

    private @Nullable Object plain(Schema schema, int depth) {
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> bytes.get() != 0;
            case INT, LONG -> number();
            case FLOAT -> bytes.getFloat();
            case DOUBLE -> bytes.getDouble();
            case STRING -> text();
            case BYTES -> take(number());
            case FIXED -> take(schema.getFixedSize());
            case ENUM -> oneOf(schema.getEnumSymbols());
            case UNION -> value(oneOf(schema.getTypes()), depth);
            case ARRAY -> {
                List<@Nullable Object> list = new ArrayList<>();
                repeat(() -> list.add(value(schema.getElementType(), depth + 1)));
                yield list;
            }
            case MAP -> {
                Map<String, @Nullable Object> map = new LinkedHashMap<>();
                repeat(() -> map.put(text(), value(schema.getValueType(), depth + 1)));
                yield map;
            }
            case RECORD -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                schema.getFields().forEach(field -> fields.put(field.name(), value(field.schema(), depth + 1)));
                yield fields;
            }
        };
    }

    /** Items come in blocks, and a negative count is followed by its block's size. */
    private void repeat(Runnable item) {
        for (long count = number(); count != 0; count = number()) {
            if (count < 0) {
                number();
            }
            for (long left = Math.abs(count); left > 0; left--) {
                item.run();
            }
        }
    }

    private <T> T oneOf(List<T> choices) {
        long index = number();
        if (index < 0 || index >= choices.size()) {
            throw damaged("a union or an enum has no choice " + index);
        }
        return choices.get((int) index);
    }

    private String text() {
        return Cells.text(take(number()), "a string in it");
    }

    private byte[] take(long length) {
        if (length < 0 || length > bytes.remaining()) {
            throw damaged("a value claims %d bytes".formatted(length));
        }
        byte[] taken = new byte[(int) length];
        bytes.get(taken);
        return taken;
    }

    private long number() {
        long zigzag = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = bytes.get();
            zigzag |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw damaged("a number is too long");
    }

    private static ForebayException damaged(String reason) {
        return Cells.bad("it does not match its Avro schema: " + reason);
    }
}
