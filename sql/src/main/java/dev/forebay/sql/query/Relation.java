package dev.forebay.sql.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.List;

/** What a name in a query stands for. */
public sealed interface Relation permits TableView, SystemView, GivenRows {
    List<Column> columns();

    /** The table that a statement writes to. */
    static TableDefinition writable(Catalog catalog, TableName name) {
        if (resolve(catalog, name) instanceof TableView view && view.kind() == TableView.Kind.SNAPSHOT) {
            view.table().checkTakesWrites();
            return view.table();
        }
        throw new ForebayException(ErrorCode.INVALID_ARGUMENT, name + " is a view, and cannot be written");
    }

    /** A user's table comes before a view of the same name. */
    static Relation resolve(Catalog catalog, TableName name) {
        return TableView.find(catalog, name)
                .map(Relation.class::cast)
                .or(() -> SystemView.find(name))
                .orElseGet(() -> TableView.snapshot(catalog.table(name)));
    }
}
