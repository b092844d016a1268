package dev.forebay.sql.query;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.tableserver.KeyAccess;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An input whose filters name its rows' keys, or how they begin, so that the key index can give them.
 *
 * @param keys only one if they are not whole
 */
public record KeyedInput(TableDefinition table, List<List<Object>> keys) {
    public static Optional<KeyedInput> of(Input input) {
        if (!(input.relation() instanceof TableView view)
                || view.kind() != TableView.Kind.SNAPSHOT
                || !(view.moment() instanceof Moment.Now)
                || view.table().options().keyIndexing() == TableOptions.KeyIndexing.NEVER) {
            return Optional.empty();
        }
        List<List<Object>> keys = List.of(List.of());
        for (Column column : view.table().lookUpKey()) {
            List<Object> values = valuesOf(column, input.filters());
            if (values.isEmpty()
                    || column.type().isNested()
                    || (long) keys.size() * values.size() > TableReads.MAX_KEYS) {
                break;
            }
            keys = keys.stream()
                    .flatMap(start -> values.stream()
                            .map(value -> Stream.concat(start.stream(), Stream.of(value))
                                    .toList()))
                    .toList();
        }
        KeyedInput keyed = new KeyedInput(view.table(), keys);
        return Optional.of(keyed).filter(any -> !any.keys.get(0).isEmpty() && (any.areWhole() || any.keys.size() == 1));
    }

    public boolean areWhole() {
        return keys.get(0).size() == table.lookUpKey().size();
    }

    /** Empty if the index is not there yet, or if a prefix has so many rows that a scan is as good. */
    Optional<KeyAccess.Indexed> readFrom(KeyAccess access) {
        return areWhole()
                ? access.ifIndexed(table, keys)
                : access.withPrefix(table, KeyPrefix.of(keys.get(0), KeyPrefix.MAX_LIMIT))
                        .filter(rows -> rows.count() < KeyPrefix.MAX_LIMIT);
    }

    private static List<Object> valuesOf(Column column, List<Filter> filters) {
        return filters.stream()
                .filter(filter -> filter.operator() == Filter.Operator.IN
                        && filter.column().equals(column.name()))
                .map(Filter::values)
                .min(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }
}
