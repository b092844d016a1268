package dev.forebay.model.table;

import java.util.Optional;

/** The columns that the incremental view adds to a table's own. */
public enum ChangeColumn {
    SHARD("_shard", ColumnType.Scalar.INTEGER),
    OFFSET("_offset", ColumnType.Scalar.BIGINT),
    OP("_op", ColumnType.Scalar.VARCHAR),
    COMMIT("_commit", ColumnType.Scalar.BIGINT),
    TIME("_time", ColumnType.Scalar.TIMESTAMPTZ);

    public static final String INSERT = "insert";
    public static final String UPSERT = "upsert";
    public static final String DELETE = "delete";
    public static final String UPDATE_BEFORE = "update_before";
    public static final String UPDATE_AFTER = "update_after";

    private final String usualName;
    private final ColumnType type;

    ChangeColumn(String usualName, ColumnType type) {
        this.usualName = usualName;
        this.type = type;
    }

    /** A table's own column keeps its name; this one then takes more leading underscores until it is free. */
    public String nameIn(TableDefinition table) {
        String name = usualName;
        while (table.findColumn(name).isPresent()) {
            name = "_" + name;
        }
        return name;
    }

    /** As a column of {@code table}'s incremental view. Its id is negative. */
    public Column columnOf(TableDefinition table) {
        return new Column(-1 - ordinal(), nameIn(table), nameIn(table), type, true);
    }

    /** The change column that {@code column} is, if it is one. */
    public static Optional<ChangeColumn> of(Column column) {
        return column.id() < 0 ? Optional.of(values()[-1 - column.id()]) : Optional.empty();
    }
}
