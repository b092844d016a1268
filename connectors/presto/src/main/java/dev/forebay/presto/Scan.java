package dev.forebay.presto;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;

/**
 * A table with all that is pushed down to it. {@code toString} is what EXPLAIN shows.
 *
 * @param constraint all that Presto offered; {@link PushedFilters} tells how much of it is taken
 * @param limit the query needs no more rows than this
 */
public record Scan(
        @JsonProperty("table") TableRef table,
        @JsonProperty("columns") List<String> columns,
        @JsonProperty("constraint") TupleDomain<ColumnHandle> constraint,
        @JsonProperty("limit") long limit)
        implements ConnectorTableLayoutHandle {
    static final long NO_LIMIT = Long.MAX_VALUE;

    @JsonCreator
    public Scan {}

    @Override
    public String toString() {
        List<String> filtered = constraint.getDomains().orElse(Map.of()).keySet().stream()
                .map(ColumnRef::nameOf)
                .sorted()
                .toList();
        return table + " columns=" + columns + (filtered.isEmpty() ? "" : " filters=" + filtered)
                + (limit == NO_LIMIT ? "" : " limit=" + limit);
    }
}
