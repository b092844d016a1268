package dev.forebay.tableserver.block;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** How a table's blocks are laid out, under each schema version up to that of one definition. */
public final class BlockSchemas {
    private final TableDefinition latest;
    private final Map<Integer, Version> versions = new ConcurrentHashMap<>();

    private record Version(Schema schema, List<Layout> layouts) {}

    public BlockSchemas(TableDefinition latest) {
        this.latest = latest;
    }

    public TableDefinition latest() {
        return latest;
    }

    /** The version's columns, then the delete flag. */
    public Schema schema(int version) {
        return version(version).schema;
    }

    public List<Layout> layouts(int version) {
        return version(version).layouts;
    }

    private Version version(int number) {
        return versions.computeIfAbsent(number, unused -> {
            Schema schema = ArrowSchemas.forMerge(latest, latest.columnsAt(number));
            List<Field> withoutOffset =
                    schema.getFields().subList(0, schema.getFields().size() - 1);
            Schema ofWrites = new Schema(withoutOffset);
            return new Version(ofWrites, Layout.of(ofWrites));
        });
    }
}
