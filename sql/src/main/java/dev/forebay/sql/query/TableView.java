package dev.forebay.sql.query;

import dev.forebay.lake.LakeScan;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One of the views of a table, at one moment.
 *
 * @param withRowIds whether {@link #rowId} follows the table's columns
 */
public record TableView(TableDefinition table, Kind kind, Moment moment, boolean withRowIds) implements Relation {
    /** The views that every table has. */
    public enum Kind {
        SNAPSHOT(""),
        CHANGES("$changes"),
        FILES("$files"),
        TIMELINE("$timeline"),
        SHARDS("$shards"),
        WATERMARKS("$watermarks"),
        INDEXES("$indexes"),
        SAVEPOINTS("$savepoints");

        private final String suffix;

        Kind(String suffix) {
            this.suffix = suffix;
        }
    }

    public static TableView snapshot(TableDefinition table) {
        return new TableView(table, Kind.SNAPSHOT, new Moment.Now(), false);
    }

    /** {@link LakeScan#ROW_ID}, under a name that no column of the table has. */
    public static Column rowId(TableDefinition table) {
        Column id = LakeScan.ROW_ID;
        String name = id.name();
        while (table.findColumn(name).isPresent()) {
            name = "_" + name;
        }
        return new Column(id.id(), name, id.lakeName(), id.type(), id.nullable());
    }

    static Optional<TableView> find(Catalog catalog, TableName name) {
        for (Kind kind : Kind.values()) {
            Optional<TableDefinition> table = tableOf(catalog, name, kind.suffix);
            if (table.isPresent()) {
                return Optional.of(new TableView(table.get(), kind, new Moment.Now(), false));
            }
        }
        return Optional.empty();
    }

    @Override
    public List<Column> columns() {
        return switch (kind) {
            case SNAPSHOT ->
                withRowIds
                        ? Stream.concat(table.columns().stream(), Stream.of(rowId(table)))
                                .toList()
                        : table.visibleColumns();
            case CHANGES -> table.visibleChangeColumns();
            case FILES -> StatusViews.FILES;
            case TIMELINE -> StatusViews.TIMELINE;
            case SHARDS -> StatusViews.SHARDS;
            case WATERMARKS -> StatusViews.watermarkColumns(table);
            case INDEXES -> IndexesView.COLUMNS;
            case SAVEPOINTS -> StatusViews.SAVEPOINTS;
        };
    }

    /** What tells this from the relation that the bare name stands for; empty if nothing does. */
    String variant() {
        return moment.clause() + (withRowIds ? " with row ids" : "");
    }

    @Override
    public String toString() {
        return table.name() + kind.suffix + moment.clause();
    }

    private static Optional<TableDefinition> tableOf(Catalog catalog, TableName name, String suffix) {
        int end = name.table().length() - suffix.length();
        return name.table().regionMatches(true, end, suffix, 0, suffix.length())
                ? catalog.find(new TableName(name.database(), name.table().substring(0, end)))
                : Optional.empty();
    }
}
