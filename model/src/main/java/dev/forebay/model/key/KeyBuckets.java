package dev.forebay.model.key;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the buckets, or equally the shards, that can hold the keys which filters ask for. */
public final class KeyBuckets {
    /** Past this many keys, nearly every bucket would be read anyway. */
    private static final int MOST_KEYS = 1024;

    private KeyBuckets() {}

    /** All of {@code count}, unless the filters list the values of every column of the record key. */
    public static BitSet matching(TableDefinition table, List<Filter> filters, int count) {
        BitSet buckets = new BitSet(count);
        List<List<Object>> keys = table.isKeyed() ? listedKeys(table, filters) : List.of();
        if (keys.isEmpty()) {
            buckets.set(0, count);
            return buckets;
        }
        RecordKeys recordKeys = new RecordKeys(table);
        keys.forEach(key -> buckets.set(RecordKeys.bucketOf(recordKeys.hash(key), count)));
        return buckets;
    }

    private static List<List<Object>> listedKeys(TableDefinition table, List<Filter> filters) {
        List<List<Object>> keys = List.of(List.of());
        for (Column column : table.recordKeyColumns()) {
            List<Object> values = filters.stream()
                    .filter(filter -> filter.operator() == Filter.Operator.IN)
                    .filter(filter -> table.column(filter.column()).equals(column))
                    .map(filter -> filter.typed(column.type()).values())
                    .min(Comparator.comparingInt(List::size))
                    .orElse(List.of());
            if ((long) keys.size() * values.size() > MOST_KEYS) {
                return List.of();
            }
            keys = keys.stream()
                    .flatMap(start -> values.stream()
                            .map(value -> Stream.concat(start.stream(), Stream.of(value))
                                    .toList()))
                    .toList();
        }
        return keys;
    }
}
