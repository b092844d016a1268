package dev.forebay.sql.query;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import java.util.List;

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
}
