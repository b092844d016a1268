package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table as a user asks for it. {@link #define} checks it. */
public record TableSpec(
        TableName name,
        List<ColumnSpec> columns,
        List<String> primaryKey,
        List<String> partitionedBy,
        Map<String, String> options) {
    public static final int MAX_COLUMNS = 2000;

    /** One column as a user asks for it. */
    public record ColumnSpec(
            String name,
            ColumnType type,
            boolean nullable,
            @Nullable ColumnExpression expression) {
        public ColumnSpec(String name, ColumnType type, boolean nullable) {
            this(name, type, nullable, null);
        }
    }

    public TableDefinition define(TableId id) {
        Names.check("database", name.database());
        Names.check("table", name.table());
        TableOptions checkedOptions = new TableOptions(options);
        DefinitionRules.checkColumns(columns, this::invalid);
        List<Integer> key = resolve("PRIMARY KEY", primaryKey);
        List<Integer> partition = resolve("PARTITIONED BY", partitionedBy);
        List<Integer> ordering =
                resolve("'ordering'", checkedOptions.ordering().stream().toList());
        if (!key.isEmpty()) {
            ordering.stream()
                    .map(columns::get)
                    .forEach(column -> DefinitionRules.checkOrders(
                            TableOptions.ORDERING, column.name(), column.type(), this::invalid));
        }
        List<String> lakeNames =
                LakeNames.assign(columns.stream().map(ColumnSpec::name).toList());
        List<Column> defined = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            ColumnSpec column = columns.get(i);
            boolean nullable = column.nullable() && !key.contains(i) && !ordering.contains(i);
            defined.add(
                    new Column(i + 1, column.name(), lakeNames.get(i), column.type(), nullable, column.expression()));
        }
        TableDefinition table = new TableDefinition(
                id,
                name,
                1,
                defined,
                key.stream().map(defined::get).toList(),
                partition.stream().map(defined::get).toList(),
                checkedOptions,
                List.of(),
                null);
        DefinitionRules.checkOptions(table, this::invalid);
        return table;
    }

    private List<Integer> resolve(String clause, List<String> names) {
        List<String> folded =
                columns.stream().map(column -> Names.fold(column.name())).toList();
        List<Integer> indexes = new ArrayList<>();
        for (String wanted : names) {
            int index = folded.indexOf(Names.fold(wanted));
            if (index < 0) {
                throw invalid("%s names '%s', which is not one of its columns".formatted(clause, wanted));
            }
            if (indexes.contains(index)) {
                throw invalid("%s names '%s' twice".formatted(clause, wanted));
            }
            if (columns.get(index).type().isNested()) {
                throw invalid("%s cannot use column '%s' of type %s"
                        .formatted(clause, wanted, columns.get(index).type()));
            }
            indexes.add(index);
        }
        return indexes;
    }

    private ForebayException invalid(String reason) {
        return new ForebayException(ErrorCode.INVALID_DEFINITION, "Cannot create table " + name + ": " + reason);
    }
}
