package dev.forebay.presto;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.ReadRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A constraint of Presto's as filters.
 *
 * @param all pass every row that the constraint does
 * @param exact those of the columns for which they pass no other
 * @param used the part of the constraint that gave filters
 * @param unenforced the part that Presto must still apply
 */
record PushedFilters(
        List<Filter> all, List<Filter> exact, TupleDomain<ColumnHandle> used, TupleDomain<ColumnHandle> unenforced) {
    /** What holds for every row that the filters pass. */
    TupleDomain<ColumnHandle> enforced() {
        Map<ColumnHandle, Domain> left = unenforced.getDomains().orElse(Map.of());
        return used.transform(column -> left.containsKey(column) ? null : column);
    }

    static PushedFilters of(TupleDomain<ColumnHandle> constraint, ReadRequest view, SessionTimes times) {
        if (constraint.isNone()) {
            return new PushedFilters(List.of(), List.of(), constraint, constraint);
        }
        List<Filter> all = new ArrayList<>();
        List<Filter> exact = new ArrayList<>();
        Map<ColumnHandle, Domain> used = new LinkedHashMap<>();
        Map<ColumnHandle, Domain> unenforced = new LinkedHashMap<>();
        constraint.getDomains().orElseThrow().forEach((handle, domain) -> {
            ColumnFilters column = new ColumnFilters(view.column(ColumnRef.nameOf(handle)), domain, times);
            all.addAll(column.filters());
            if (!column.filters().isEmpty()) {
                used.put(handle, domain);
            }
            if (column.isExact()) {
                exact.addAll(column.filters());
            } else {
                unenforced.put(handle, domain);
            }
        });
        return new PushedFilters(
                all, exact, TupleDomain.withColumnDomains(used), TupleDomain.withColumnDomains(unenforced));
    }
}
