package dev.forebay.model.filter;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;

/**
 * What a read returns.
 *
 * @param columns in the order wanted; empty for all of them
 */
public record Selection(List<String> columns, List<Filter> filters) {
    public static final Selection ALL = new Selection(List.of(), List.of());

    public Selection {
        columns = List.copyOf(columns);
        filters = List.copyOf(filters);
    }

    public static Selection of(String... columns) {
        return new Selection(List.of(columns), List.of());
    }

    public Selection where(Filter filter) {
        List<Filter> all = new ArrayList<>(filters);
        all.add(filter);
        return new Selection(columns, all);
    }

    public List<Column> snapshotColumns(TableDefinition table) {
        return columns.isEmpty()
                ? table.visibleColumns()
                : columns.stream().map(table::column).toList();
    }

    public List<Column> changeColumns(TableDefinition table) {
        return columns.isEmpty()
                ? table.visibleChangeColumns()
                : columns.stream().map(table::changeColumn).toList();
    }
}
