package dev.forebay.lake;

import dev.forebay.model.table.ColumnExpression;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Short ways to define tables. */
public final class Tables {
    private static final AtomicLong IDS = new AtomicLong();

    private final Map<String, String> options = new HashMap<>();
    private final List<TableSpec.ColumnSpec> columns = new ArrayList<>();
    private final TableName name;
    private List<String> key = List.of();
    private List<String> partition = List.of();

    private Tables(TableName name) {
        this.name = name;
    }

    public static Tables named(String name) {
        return new Tables(TableName.of(name));
    }

    /** Keyed by {@code id}, ordered by {@code ts}, with {@code v} between them. */
    public static Tables ordered(String name) {
        return named(name)
                .column("id", ColumnType.Scalar.INTEGER)
                .column("v", ColumnType.Scalar.VARCHAR)
                .column("ts", ColumnType.Scalar.INTEGER)
                .key("id")
                .option("ordering", "ts");
    }

    public Tables column(String column, ColumnType type) {
        columns.add(new TableSpec.ColumnSpec(column, type, true));
        return this;
    }

    public Tables generated(String column, ColumnType type, String sql, String... inputs) {
        columns.add(new TableSpec.ColumnSpec(column, type, true, new ColumnExpression(sql, List.of(inputs), null)));
        return this;
    }

    public Tables key(String... names) {
        key = List.of(names);
        return this;
    }

    public Tables partitionedBy(String... names) {
        partition = List.of(names);
        return this;
    }

    public Tables option(String option, String value) {
        options.put(option, value);
        return this;
    }

    public TableDefinition define() {
        return new TableSpec(name, columns, key, partition, options).define(new TableId(IDS.incrementAndGet()));
    }
}
