package dev.forebay.lake.layout;

import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.apache.avro.Schema;

/** Tells which of a table's schema versions another writer used. Its files name their columns, and hold no ids. */
public final class WriterSchemas {
    private WriterSchemas() {}

    /**
     * The newest version that has exactly the writer's columns, or else the newest that has them all. A writer can have
     * read the schema long before it commits, and a name can since have passed to another column.
     *
     * @param written the Avro schema of the writer's commit or log block; Hudi's own columns in it are passed over
     * @param newest the version that was in force at the writer's instant
     * @return empty if the writer has a column, or a type for one, that no such version has
     */
    public static OptionalInt versionOf(TableDefinition table, Schema written, int newest) {
        Map<String, Schema> theirs = columnsOf(written);
        OptionalInt wider = OptionalInt.empty();
        for (int version = newest; version >= 1; version--) {
            Map<String, Schema> ours =
                    columnsOf(new Schema.Parser().parse(AvroSchemas.ofTable(table.atVersion(version))));
            if (isWithin(theirs, ours)) {
                if (theirs.size() == ours.size()) {
                    return OptionalInt.of(version);
                }
                wider = wider.isPresent() ? wider : OptionalInt.of(version);
            }
        }
        return wider;
    }

    private static boolean isWithin(Map<String, Schema> theirs, Map<String, Schema> ours) {
        return theirs.entrySet().stream().allMatch(field -> {
            Schema own = ours.get(field.getKey());
            return own != null && isSameType(valueOf(field.getValue()), valueOf(own));
        });
    }

    private static boolean isSameType(Schema theirs, Schema ours) {
        if (theirs.getLogicalType() != null || ours.getLogicalType() != null) {
            return Objects.equals(theirs.getLogicalType(), ours.getLogicalType());
        }
        return theirs.getType() == ours.getType()
                && switch (ours.getType()) {
                    case ARRAY -> isSameType(valueOf(theirs.getElementType()), valueOf(ours.getElementType()));
                    case MAP -> isSameType(valueOf(theirs.getValueType()), valueOf(ours.getValueType()));
                    case RECORD ->
                        theirs.getFields().size() == ours.getFields().size()
                                && isWithin(columnsOf(theirs), columnsOf(ours));
                    default -> true;
                };
    }

    private static Map<String, Schema> columnsOf(Schema record) {
        Map<String, Schema> columns = new HashMap<>();
        record.getFields().stream()
                .filter(field -> !field.name().startsWith("_hoodie_"))
                .forEach(field -> columns.put(Names.fold(field.name()), field.schema()));
        return columns;
    }

    /** Whether a field may be NULL does not tell versions apart. */
    private static Schema valueOf(Schema type) {
        return type.isUnion()
                ? type.getTypes().stream()
                        .filter(branch -> !branch.isNullable())
                        .findFirst()
                        .orElse(type)
                : type;
    }
}
