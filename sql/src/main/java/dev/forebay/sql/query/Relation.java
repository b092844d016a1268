package dev.forebay.sql.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.Optional;

/** What a name in a query stands for: one of the views of a table. */
public record Relation(TableDefinition table, View view) {
    /** The views that every table has. */
    public enum View {
        SNAPSHOT(""),
        CHANGES("$changes"),
        FILES("$files"),
        TIMELINE("$timeline"),
        SHARDS("$shards");

        private final String suffix;

        View(String suffix) {
            this.suffix = suffix;
        }
    }

    /** A table whose own name ends like a view's comes before that view. */
    public static Relation resolve(Catalog catalog, TableName name) {
        for (View view : View.values()) {
            Optional<TableDefinition> table = tableOf(catalog, name, view.suffix);
            if (table.isPresent()) {
                return new Relation(table.get(), view);
            }
        }
        if (tableOf(catalog, name, "$watermarks").isPresent()) {
            throw new ForebayException(ErrorCode.UNSUPPORTED, "The view $watermarks is not supported");
        }
        return new Relation(catalog.table(name), View.SNAPSHOT);
    }

    public List<Column> columns() {
        return switch (view) {
            case SNAPSHOT -> table.columns();
            case CHANGES -> table.changeColumns();
            case FILES -> StatusViews.FILES;
            case TIMELINE -> StatusViews.TIMELINE;
            case SHARDS -> StatusViews.SHARDS;
        };
    }

    @Override
    public String toString() {
        return table.name() + view.suffix;
    }

    private static Optional<TableDefinition> tableOf(Catalog catalog, TableName name, String suffix) {
        int end = name.table().length() - suffix.length();
        return name.table().regionMatches(true, end, suffix, 0, suffix.length())
                ? catalog.find(new TableName(name.database(), name.table().substring(0, end)))
                : Optional.empty();
    }
}
