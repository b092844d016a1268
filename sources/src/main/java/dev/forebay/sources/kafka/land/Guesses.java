package dev.forebay.sources.kafka.land;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.ingest.NewColumns;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableSpec;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.Fields;
import dev.forebay.sources.kafka.format.JsonTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Types for the fields that have no schema, from all their values in a run, by the rules of every other write of JSON. */
final class Guesses {
    private final List<Arrival> arrivals;
    private final Map<String, List<Object>> values = new HashMap<>();
    private final Map<String, ColumnType> types = new HashMap<>();

    Guesses(List<Arrival> arrivals) {
        this.arrivals = arrivals;
    }

    ColumnType typeOf(String field) {
        if (values.isEmpty()) {
            values.putAll(valuesOf(Arrival::deletes));
            // A tombstone's key is text whatever its column is, so deletes count only for a field that no row has.
            values.putAll(valuesOf(Arrival::rows));
        }
        return types.computeIfAbsent(Names.fold(field), name -> {
            List<byte[]> rows = values.getOrDefault(name, List.of()).stream()
                    .map(value -> JsonTree.write(Map.of("value", value)).getBytes(UTF_8))
                    .toList();
            return NewColumns.ofJson(null, rows).stream()
                    .map(TableSpec.ColumnSpec::type)
                    .findFirst()
                    .orElse(ColumnType.Scalar.VARCHAR);
        });
    }

    private Map<String, List<Object>> valuesOf(Function<Arrival, List<Fields>> part) {
        Map<String, List<Object>> found = new HashMap<>();
        arrivals.forEach(arrival -> part.apply(arrival).forEach(row -> gather(row, found)));
        return found;
    }

    private static void gather(Fields row, Map<String, List<Object>> values) {
        for (Map.Entry<String, @Nullable Object> field : row.values().entrySet()) {
            Object value = field.getValue();
            if (value != null && value != Cells.Unchanged.VALUE) {
                values.computeIfAbsent(Names.fold(field.getKey()), any -> new ArrayList<>())
                        .add(value);
            }
        }
    }
}
