package dev.forebay.sql.query;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableName;
import java.util.List;

/** Rows at hand, which one query reads under a name. */
public final class GivenRows implements Relation {
    private final TableName name;
    private final List<Column> columns;
    private final List<List<?>> rows;

    public GivenRows(String name, List<Column> columns, List<? extends List<?>> rows) {
        this.name = TableName.of(name);
        this.columns = columns;
        this.rows = List.copyOf(rows);
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    TableName name() {
        return name;
    }

    List<List<?>> rows() {
        return rows;
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
