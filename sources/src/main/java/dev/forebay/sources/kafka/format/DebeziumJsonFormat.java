package dev.forebay.sources.kafka.format;

import dev.forebay.model.table.ColumnType;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope as Kafka Connect's JSON converter writes it, with or without the schema. */
public final class DebeziumJsonFormat implements RecordFormat {
    private final LastSchema ofValues = new LastSchema();
    private final LastSchema ofKeys = new LastSchema();

    /** Each record repeats its schema, which seldom changes. */
    private static final class LastSchema {
        private @Nullable Object tree;
        private @Nullable ConnectSchema schema;

        ConnectSchema of(Object given) {
            if (schema == null || !given.equals(tree)) {
                schema = ConnectSchema.of(given);
                tree = given;
            }
            return schema;
        }
    }

    private record Payload(@Nullable Object value, Optional<ConnectSchema> schema) {}

    @Override
    public Change read(byte[] value) {
        Payload payload = unwrap(value, ofValues);
        Map<String, ColumnType> types = payload.schema()
                .map(envelope -> envelope.members().get(Envelope.AFTER))
                .map(ConnectSchema::memberTypes)
                .orElse(Map.of());
        return Envelope.open(payload.value(), new Fields(Map.of(), types, Map.of()));
    }

    @Override
    public @Nullable Object readKey(byte[] key) {
        return key.length > 0 && key[0] == '{' ? unwrap(key, ofKeys).value() : new JsonFormat().readKey(key);
    }

    @Override
    public String keyText(byte[] key) {
        Object value = readKey(key);
        return value instanceof String text ? text : JsonTree.write(value);
    }

    private static Payload unwrap(byte[] bytes, LastSchema schemas) {
        Object whole = JsonTree.parse(bytes);
        if (whole instanceof Map<?, ?> parts && parts.keySet().equals(Set.of("schema", "payload"))) {
            Object described = parts.get("schema");
            ConnectSchema schema = described == null ? null : schemas.of(described);
            Object payload = parts.get("payload");
            return new Payload(schema == null ? payload : schema.read(payload), Optional.ofNullable(schema));
        }
        return new Payload(whole, Optional.empty());
    }
}
