package dev.forebay.sql.query;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableName;
import java.util.List;

/** What a name in a query stands for. */
public sealed interface Relation permits TableView, SystemView {
    List<Column> columns();

    /** A user's table comes before a view of the same name. */
    static Relation resolve(Catalog catalog, TableName name) {
        return TableView.find(catalog, name)
                .map(Relation.class::cast)
                .or(() -> SystemView.find(name))
                .orElseGet(() -> TableView.snapshot(catalog.table(name)));
    }
}
