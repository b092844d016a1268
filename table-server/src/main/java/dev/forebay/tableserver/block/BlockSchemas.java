package dev.forebay.tableserver.block;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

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

    /** That of a write with the version's columns. */
    public Schema schema(int version) {
        return version(version).schema;
    }

    public List<Layout> layouts(int version) {
        return version(version).layouts;
    }

    /** Where some columns, or with null all, are in a version's blocks. The delete flag and the mark always are. */
    public BitSet placesOf(@Nullable List<Column> some, int version) {
        int flag = latest.columnsAt(version).size();
        BitSet places = new BitSet();
        places.set(some == null ? 0 : flag, layouts(version).size());
        if (some != null) {
            Set<Integer> ids = some.stream().map(Column::id).collect(Collectors.toSet());
            List<Column> stored = latest.columnsAt(version);
            IntStream.range(0, flag)
                    .filter(place -> ids.contains(stored.get(place).id()))
                    .forEach(places::set);
        }
        return places;
    }

    private Version version(int number) {
        return versions.computeIfAbsent(number, unused -> {
            Schema ofWrites = ArrowSchemas.forWrite(latest, latest.columnsAt(number));
            return new Version(ofWrites, Layout.of(ofWrites));
        });
    }
}
