package dev.forebay.sources.kafka.format;

import dev.forebay.model.table.ColumnType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row whose values have met no column yet. {@link Cells} says what they can be.
 *
 * @param values its owner may change them
 * @param types those that a schema gives
 * @param formerNames of the fields that a schema says were renamed
 */
public record Fields(
        Map<String, @Nullable Object> values, Map<String, ColumnType> types, Map<String, Set<String>> formerNames) {

    public static Fields none() {
        return untyped(new LinkedHashMap<>());
    }

    public static Fields untyped(Map<String, @Nullable Object> values) {
        return new Fields(values, Map.of(), Map.of());
    }

    /** Without regard to case. */
    public @Nullable Object find(String name) {
        for (Map.Entry<String, @Nullable Object> field : values.entrySet()) {
            if (field.getKey().equalsIgnoreCase(name)) {
                return field.getValue();
            }
        }
        return null;
    }

    /** Another row of the same schema. */
    Fields with(@Nullable Object object) {
        return new Fields(object == null ? new LinkedHashMap<>() : JsonTree.object(object), types, formerNames);
    }
}
