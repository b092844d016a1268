package dev.forebay.sources.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.value.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Debezium's account of one change, in JSON or Avro. */
final class Envelope {
    static final String AFTER = "after";

    private static final String PLACEHOLDER = "__debezium_unavailable_value";
    private static final byte[] PLACEHOLDER_BYTES = PLACEHOLDER.getBytes(UTF_8);
    private static final String PLACEHOLDER_CODES =
            JsonTree.write(PLACEHOLDER.chars().boxed().toList());

    /** As text, as bytes in Base64, as a UUID and as an hstore. */
    private static final Set<String> PLACEHOLDER_TEXTS = Set.of(
            PLACEHOLDER,
            Values.toText(PLACEHOLDER_BYTES),
            UUID.nameUUIDFromBytes(PLACEHOLDER_BYTES).toString(),
            JsonTree.write(Map.of(PLACEHOLDER, PLACEHOLDER)));

    private Envelope() {}

    /**
     * @param envelope null for a tombstone that a converter has wrapped
     * @param schema has the types of the rows
     */
    static Change open(@Nullable Object envelope, Fields schema) {
        if (envelope == null) {
            return new Change(Change.Kind.DELETE, Fields.none(), Fields.none(), true);
        }
        Map<String, @Nullable Object> parts = JsonTree.object(envelope);
        Object operation = parts.get("op");
        if (operation == null) {
            throw Cells.bad("it has no 'op', so it is no change event of Debezium; plain rows need 'format' = 'json'");
        }
        Fields before = schema.with(parts.get("before"));
        before.values().values().removeIf(Envelope::isPlaceholder);
        return switch (operation.toString()) {
            case "c", "r" -> new Change(Change.Kind.INSERT, after(parts, before), Fields.none(), true);
            case "u" -> new Change(Change.Kind.UPDATE, after(parts, before), before, true);
            case "d" -> new Change(Change.Kind.DELETE, before, Fields.none(), true);
            case "t" -> new Change(Change.Kind.TRUNCATE, Fields.none(), Fields.none(), true);
            default -> throw Cells.bad("its 'op' is %s, not c, r, u, d or t".formatted(Values.describe(operation)));
        };
    }

    private static Fields after(Map<String, @Nullable Object> parts, Fields before) {
        if (!(parts.get(AFTER) instanceof Map<?, ?>)) {
            throw Cells.bad("its 'after' is not a row");
        }
        Fields after = before.with(parts.get(AFTER));
        for (Map.Entry<String, @Nullable Object> field : after.values().entrySet()) {
            if (isPlaceholder(field.getValue())) {
                Object old = before.values().get(field.getKey());
                field.setValue(old == null ? Cells.Unchanged.VALUE : old);
            }
        }
        return after;
    }

    private static boolean isPlaceholder(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.size() == 1
                    ? isPlaceholder(list.get(0))
                    : list.size() == PLACEHOLDER.length()
                            && JsonTree.write(list).equals(PLACEHOLDER_CODES);
        }
        Object plain = value instanceof Cells.Json json ? json.text() : value;
        return (plain instanceof String text && text.length() < 100 && PLACEHOLDER_TEXTS.contains(text))
                || (plain instanceof byte[] bytes && Arrays.equals(bytes, PLACEHOLDER_BYTES))
                || (plain instanceof Map<?, ?> map && map.containsKey(PLACEHOLDER));
    }
}
