package dev.forebay.model.table;

import java.util.List;
import java.util.Map;

/** One alteration of a table. {@link TableAlterations#apply} checks it. */
public sealed interface TableChange {
    record AddColumn(TableSpec.ColumnSpec column) implements TableChange {}

    /** Adds, as one change, the columns that a write's new fields need. Those that exist by now are passed over. */
    record AddFields(List<TableSpec.ColumnSpec> columns) implements TableChange {}

    record DropColumn(String name) implements TableChange {}

    record RenameColumn(String from, String to) implements TableChange {}

    record WidenColumn(String name, ColumnType type) implements TableChange {}

    record SetOptions(Map<String, String> options) implements TableChange {}

    /**
     * Gives a materialized view another query.
     *
     * @param next the view as it would be created now
     */
    record ReplaceView(TableSpec next) implements TableChange {}

    /** Gives the options their defaults again. */
    record ResetOptions(List<String> keys) implements TableChange {}
}
