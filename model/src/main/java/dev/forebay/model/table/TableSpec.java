package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A table as a user asks for it. {@link #define} checks it. */
public record TableSpec(
        TableName name,
        List<ColumnSpec> columns,
        List<String> primaryKey,
        List<String> partitionedBy,
        Map<String, String> options) {
    public static final int MAX_COLUMNS = 2000;

    private static final Set<ColumnType> UNORDERED =
            Set.of(ColumnType.Scalar.BOOLEAN, ColumnType.Scalar.JSON, ColumnType.Scalar.BLOB, ColumnType.Scalar.UUID);

    /** One column as a user asks for it. */
    public record ColumnSpec(String name, ColumnType type, boolean nullable) {}

    public TableDefinition define(TableId id) {
        Names.check("database", name.database());
        Names.check("table", name.table());
        TableOptions checkedOptions = new TableOptions(options);
        checkColumns();
        List<Integer> key = resolve("PRIMARY KEY", primaryKey);
        List<Integer> partition = resolve("PARTITIONED BY", partitionedBy);
        List<Integer> ordering =
                resolve("'ordering'", checkedOptions.ordering().stream().toList());
        checkRoles(key, partition, ordering, checkedOptions);
        List<String> lakeNames =
                LakeNames.assign(columns.stream().map(ColumnSpec::name).toList());
        List<Column> defined = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            ColumnSpec column = columns.get(i);
            boolean nullable = column.nullable() && !key.contains(i) && !ordering.contains(i);
            defined.add(new Column(i + 1, column.name(), lakeNames.get(i), column.type(), nullable));
        }
        return new TableDefinition(
                id,
                name,
                1,
                defined,
                key.stream().map(defined::get).toList(),
                partition.stream().map(defined::get).toList(),
                checkedOptions,
                List.of(),
                null);
    }

    private void checkColumns() {
        if (columns.isEmpty() || columns.size() > MAX_COLUMNS) {
            throw invalid("it needs 1 to %d columns, not %d".formatted(MAX_COLUMNS, columns.size()));
        }
        Set<String> seen = new HashSet<>();
        for (ColumnSpec column : columns) {
            if (!seen.add(Names.fold(Names.check("column", column.name())))) {
                throw invalid("two columns are named '" + column.name() + "'");
            }
            if (depth(column.type()) > ColumnType.MAX_NESTING) {
                throw invalid(
                        "column '%s' nests deeper than %d levels".formatted(column.name(), ColumnType.MAX_NESTING));
            }
        }
    }

    private void checkRoles(List<Integer> key, List<Integer> partition, List<Integer> ordering, TableOptions checked) {
        if (key.isEmpty()) {
            for (String option : List.of(TableOptions.ORDERING, "buckets", "tombstone.retention")) {
                if (checked.given().containsKey(option)) {
                    throw invalid("option '" + option + "' needs a PRIMARY KEY");
                }
            }
            return;
        }
        String absent = partition.stream()
                .filter(index -> !key.contains(index))
                .map(index -> Names.quote(columns.get(index).name()))
                .collect(Collectors.joining(", "));
        if (!absent.isEmpty()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Cannot create table %s: a key that leaves out a partition column is not supported; add %s to the PRIMARY KEY"
                            .formatted(name, absent));
        }
        for (int index : ordering) {
            ColumnSpec column = columns.get(index);
            if (UNORDERED.contains(column.type())) {
                throw invalid("'ordering' needs a number, a date, a time or text, but column '%s' is %s"
                        .formatted(column.name(), column.type()));
            }
        }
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

    private static int depth(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return 1 + depth(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return 1 + depth(map.value());
        }
        if (type instanceof ColumnType.StructOf struct) {
            return 1
                    + struct.members().stream()
                            .mapToInt(member -> depth(member.type()))
                            .max()
                            .orElse(0);
        }
        return 0;
    }

    private ForebayException invalid(String reason) {
        return new ForebayException(ErrorCode.INVALID_DEFINITION, "Cannot create table " + name + ": " + reason);
    }
}
