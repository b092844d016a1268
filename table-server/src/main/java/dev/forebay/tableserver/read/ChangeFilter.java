package dev.forebay.tableserver.read;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.block.BlockRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A subscription's filters on the change columns. */
public final class ChangeFilter {
    private final boolean keyed;
    private final Map<ChangeColumn, List<Filter>> filters = new EnumMap<>(ChangeColumn.class);
    private final List<Filter> others = new ArrayList<>();

    public ChangeFilter(TableDefinition table, List<Filter> all) {
        keyed = table.isKeyed();
        for (Filter filter : all) {
            Column column = table.changeColumn(filter.column());
            ChangeColumn.of(column)
                    .map(added -> filters.computeIfAbsent(added, unused -> new ArrayList<>()))
                    .orElse(others)
                    .add(filter.typed(column.type()));
        }
    }

    /** The filters on the table's own columns. */
    public List<Filter> others() {
        return others;
    }

    public boolean mayMatch(int shard) {
        return on(ChangeColumn.SHARD).allMatch(filter -> filter.matches(shard));
    }

    /** No change before this offset passes. */
    public long leastOffset() {
        return bounds(ChangeColumn.OFFSET, Filter.Operator.GREATER, Filter.Operator.GREATER_OR_EQUAL)
                .mapToLong(values ->
                        values.stream().mapToLong(Long.class::cast).min().orElseThrow())
                .max()
                .orElse(0);
    }

    /** No change after this offset passes. */
    public long greatestOffset() {
        return bounds(ChangeColumn.OFFSET, Filter.Operator.LESS, Filter.Operator.LESS_OR_EQUAL)
                .mapToLong(values ->
                        values.stream().mapToLong(Long.class::cast).max().orElseThrow())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** No change before this time passes. */
    Optional<Instant> leastTime() {
        return bounds(ChangeColumn.TIME, Filter.Operator.GREATER, Filter.Operator.GREATER_OR_EQUAL)
                .map(values -> values.stream()
                        .map(Instant.class::cast)
                        .min(Instant::compareTo)
                        .orElseThrow())
                .max(Instant::compareTo);
    }

    Rows apply(BlockRows part, Rows rows) {
        Rows kept = rows;
        for (Map.Entry<ChangeColumn, List<Filter>> column : filters.entrySet()) {
            for (Filter filter : column.getValue()) {
                kept = kept.filter(row -> filter.matches(valueOf(column.getKey(), part, row)));
            }
        }
        return kept;
    }

    private Object valueOf(ChangeColumn column, BlockRows part, int row) {
        return switch (column) {
            case SHARD -> part.shard();
            case OFFSET, COMMIT -> ChangeVectors.numberOf(column, part, row);
            case TIME -> Micros.toInstant(ChangeVectors.numberOf(column, part, row));
            case OP -> ChangeVectors.kindOf(part.block(), row, keyed).operation();
        };
    }

    private Stream<List<Object>> bounds(ChangeColumn column, Filter.Operator open, Filter.Operator closed) {
        return on(column)
                .filter(filter -> Set.of(Filter.Operator.IN, open, closed).contains(filter.operator()))
                .map(Filter::values);
    }

    private Stream<Filter> on(ChangeColumn column) {
        return filters.getOrDefault(column, List.of()).stream();
    }
}
