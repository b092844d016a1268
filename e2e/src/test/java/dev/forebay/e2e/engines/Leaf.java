package dev.forebay.e2e.engines;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One part of a column that is not nested: the column itself, or a size, an element or a member at any depth.
 *
 * @param ofColumn finds it in the column's value
 */
record Leaf(String sql, ColumnType type, UnaryOperator<Object> ofColumn) {
    /** Together they tell every value of {@link Samples} apart. */
    static List<Leaf> of(Column column, Dialect dialect) {
        return new Leaf(column.name(), column.type(), value -> value)
                .expand(dialect)
                .toList();
    }

    private Stream<Leaf> expand(Dialect dialect) {
        List<Leaf> parts = new ArrayList<>();
        if (type instanceof ColumnType.ListOf list) {
            parts.add(part(dialect.size(type, sql), ColumnType.Scalar.INTEGER, value -> ((List<?>) value).size()));
            for (int nth : List.of(1, 2)) {
                parts.add(part(
                        dialect.element(sql, "" + nth),
                        list.element(),
                        value -> ((List<?>) value).size() < nth ? null : ((List<?>) value).get(nth - 1)));
            }
        } else if (type instanceof ColumnType.MapOf map) {
            parts.add(part(dialect.size(type, sql), ColumnType.Scalar.INTEGER, value -> ((Map<?, ?>) value).size()));
            for (String key : List.of("1", "2")) {
                parts.add(part(
                        dialect.element(sql, map.key() == ColumnType.Scalar.VARCHAR ? "'" + key + "'" : key),
                        map.value(),
                        value -> ((Map<?, ?>) value).get(Values.coerce(map.key(), key))));
            }
        } else if (type instanceof ColumnType.StructOf struct) {
            parts.add(part("CASE WHEN " + sql + " IS NOT NULL THEN 1 END", ColumnType.Scalar.INTEGER, value -> 1));
            for (ColumnType.Member member : struct.members()) {
                parts.add(part(
                        sql + "." + dialect.quoted(member.name()),
                        member.type(),
                        value -> ((Map<?, ?>) value).get(member.name())));
            }
        } else {
            return Stream.of(this);
        }
        return parts.stream().flatMap(part -> part.expand(dialect));
    }

    private Leaf part(String partSql, ColumnType partType, UnaryOperator<Object> ofThis) {
        return new Leaf(partSql, partType, column -> {
            Object value = ofColumn.apply(column);
            return value == null ? null : ofThis.apply(value);
        });
    }
}
