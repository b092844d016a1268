package dev.forebay.lake.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.Type;
import org.apache.hudi.internal.schema.Types;
import org.apache.hudi.internal.schema.convert.InternalSchemaConverter;
import org.apache.hudi.internal.schema.utils.SerDeHelper;

/**
 * A table's schema versions with Hudi's field ids, by which a reader with {@code hoodie.schema.on.read.enable} follows
 * renames and drops. That reader takes the table's schema from the newest commit. It takes a file's from the history, by
 * the file's instant alone, so every file must have the version that was in force at its instant.
 */
public final class InternalSchemas {
    /** Another writer numbers a column of its own from here on, where no later column of ours can meet it. */
    private static final int LAST_OWN_FIELD_ID = 1 << 30;

    private final TableDefinition table;

    /** By column id, the id of its field. Those of the fields within it follow. */
    private final Map<Integer, Integer> fieldIds = new HashMap<>();

    private int nextId;

    private InternalSchemas(TableDefinition table) {
        this.table = table;
        Map<Integer, Integer> sizes = new TreeMap<>();
        for (int version = 1; version <= table.schemaVersion(); version++) {
            table.columnsAt(version).forEach(column -> sizes.computeIfAbsent(column.id(), id -> fields(column.type())));
        }
        // New columns have greater ids and a widening adds no field, so these numbers never change.
        int free = MetaColumns.LEADING.size() + 1;
        for (Map.Entry<Integer, Integer> column : sizes.entrySet()) {
            fieldIds.put(column.getKey(), free);
            free += column.getValue();
        }
    }

    /** False while columns have only been added, which Hudi follows by their names. */
    public static boolean areNeeded(TableDefinition table) {
        return IntStream.range(1, table.schemaVersion()).anyMatch(version -> {
            List<Column> before = table.columnsAt(version);
            List<Column> after = table.columnsAt(version + 1);
            return after.size() < before.size()
                    || !after.subList(0, before.size()).equals(before);
        });
    }

    /**
     * What a commit's extra metadata says of its schema.
     *
     * @param since the first instant that had this schema version
     * @param withIds false to leave every reader to go by names
     */
    public static Map<String, String> commitMetadata(TableDefinition table, String since, boolean withIds) {
        Map<String, String> metadata = new TreeMap<>(Map.of("schema", AvroSchemas.ofTable(table)));
        if (withIds) {
            metadata.put(
                    SerDeHelper.LATEST_SCHEMA,
                    readable(SerDeHelper.toJson(new InternalSchemas(table).of(table.schemaVersion(), since))));
        }
        return metadata;
    }

    /**
     * The contents of a file in {@code .hoodie/.schema}.
     *
     * @param since for each schema version that a commit has carried, the first instant that had it
     */
    public static byte[] history(TableDefinition table, SortedMap<Integer, String> since) {
        InternalSchemas schemas = new InternalSchemas(table);
        List<InternalSchema> newestFirst = new ArrayList<>();
        since.forEach((version, instant) -> newestFirst.add(0, schemas.of(version, instant)));
        return readable(SerDeHelper.toJson(newestFirst)).getBytes(UTF_8);
    }

    /** Hudi cannot parse its own spelling of this type, and its reader then goes by names with no warning. */
    private static String readable(String json) {
        return json.replace("local-timestamp-micros", "local_timestamp_micros");
    }

    private InternalSchema of(int version, String since) {
        TableDefinition then = table.atVersion(version);
        List<Types.Field> plain = InternalSchemaConverter.convert(HoodieSchema.parse(AvroSchemas.ofLogBlock(then)))
                .getRecord()
                .fields();
        int leading = MetaColumns.LEADING.size();
        List<Types.Field> fields = new ArrayList<>();
        for (int place = 0; place < plain.size(); place++) {
            boolean isOwn = place >= leading && place < leading + then.columns().size();
            nextId = isOwn
                    ? requireNonNull(
                            fieldIds.get(then.columns().get(place - leading).id()))
                    : Math.min(place, leading);
            fields.add(renumber(plain.get(place)));
        }
        return new InternalSchema(Long.parseLong(since), LAST_OWN_FIELD_ID, Types.RecordType.get(fields));
    }

    private Types.Field renumber(Types.Field field) {
        int id = nextId++;
        return Types.Field.get(id, field.isOptional(), field.name(), renumber(field.type()));
    }

    private Type renumber(Type type) {
        if (type instanceof Types.ArrayType list) {
            int elementId = nextId++;
            return Types.ArrayType.get(elementId, list.isElementOptional(), renumber(list.elementType()));
        }
        if (type instanceof Types.MapType map) {
            int keyId = nextId++;
            int valueId = nextId++;
            return Types.MapType.get(keyId, valueId, map.keyType(), renumber(map.valueType()), map.isValueOptional());
        }
        if (type instanceof Types.RecordType struct) {
            return Types.RecordType.get(
                    struct.fields().stream().map(this::renumber).toList());
        }
        return type;
    }

    /** How many ids a field of this type takes, its own included. */
    private static int fields(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return 1 + fields(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return 2 + fields(map.value());
        }
        return type instanceof ColumnType.StructOf struct
                ? 1
                        + struct.members().stream()
                                .mapToInt(member -> fields(member.type()))
                                .sum()
                : 1;
    }
}
