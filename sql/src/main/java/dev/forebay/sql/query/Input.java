package dev.forebay.sql.query;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ImpliedFilters;
import dev.forebay.model.table.Column;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a query needs of one relation.
 *
 * @param name by which the query's SQL knows it
 * @param filters typed; the query itself drops every row that fails one
 * @param streamed whether it is read once, and no choice of the planner hangs on its size
 */
public record Input(String name, Relation relation, List<Column> columns, List<Filter> filters, boolean streamed) {
    /** Right for any query. */
    static Input whole(String name, Relation relation) {
        return new Input(name, relation, relation.columns(), List.of(), false);
    }

    /** With the filters on generated columns that follow from its own. */
    public Input withImpliedFilters() {
        if (!(relation instanceof TableView view) || view.kind() != TableView.Kind.SNAPSHOT || filters.isEmpty()) {
            return this;
        }
        List<Filter> all = ImpliedFilters.addTo(view.table(), filters);
        if (all.size() == filters.size()) {
            return this;
        }
        Set<Column> read = new HashSet<>(columns);
        all.subList(filters.size(), all.size())
                .forEach(filter -> read.add(view.table().column(filter.column())));
        return new Input(
                name,
                relation,
                relation.columns().stream().filter(read::contains).toList(),
                all,
                streamed);
    }
}
