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
import java.util.stream.Stream;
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
            arrivals.stream()
                    .flatMap(arrival -> Stream.concat(arrival.deletes().stream(), arrival.rows().stream()))
                    .forEach(this::gather);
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

    private void gather(Fields row) {
        for (Map.Entry<String, @Nullable Object> field : row.values().entrySet()) {
            Object value = field.getValue();
            if (value != null && value != Cells.Unchanged.VALUE) {
                values.computeIfAbsent(Names.fold(field.getKey()), any -> new ArrayList<>())
                        .add(value);
            }
        }
    }
}
