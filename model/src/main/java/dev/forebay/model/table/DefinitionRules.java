package dev.forebay.model.table;

import dev.forebay.model.error.ForebayException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** What a table's columns and options must satisfy together, when it is created and after each alteration. */
final class DefinitionRules {
    private static final Set<ColumnType> DATED =
            Set.of(ColumnType.Scalar.DATE, ColumnType.Scalar.TIMESTAMP, ColumnType.Scalar.TIMESTAMPTZ);

    private static final Set<ColumnType> UNORDERED =
            Set.of(ColumnType.Scalar.BOOLEAN, ColumnType.Scalar.JSON, ColumnType.Scalar.BLOB, ColumnType.Scalar.UUID);

    private DefinitionRules() {}

    /** @param refusal makes the error for a reason */
    static void checkColumns(List<TableSpec.ColumnSpec> columns, Function<String, ForebayException> refusal) {
        if (columns.isEmpty() || columns.size() > TableSpec.MAX_COLUMNS) {
            throw refusal.apply("it needs 1 to %d columns, not %d".formatted(TableSpec.MAX_COLUMNS, columns.size()));
        }
        Set<String> seen = new HashSet<>();
        for (TableSpec.ColumnSpec column : columns) {
            if (!seen.add(Names.fold(Names.check("column", column.name())))) {
                throw refusal.apply("two columns are named '" + column.name() + "'");
            }
            if (depth(column.type()) > ColumnType.MAX_NESTING) {
                throw refusal.apply(
                        "column '%s' nests deeper than %d levels".formatted(column.name(), ColumnType.MAX_NESTING));
            }
        }
    }

    static void checkOptions(TableDefinition table, Function<String, ForebayException> refusal) {
        RawTopic.check(table, refusal);
        if (table.isView()) {
            ViewOptions.check(table, refusal);
        }
        TableOptions options = table.options();
        for (String option :
                List.of(TableOptions.ORDERING, TableOptions.BUCKETS, TableOptions.KEY_INDEX, "tombstone.retention")) {
            if (!table.isKeyed() && options.given().containsKey(option)) {
                throw refusal.apply("option '" + option + "' needs a PRIMARY KEY");
            }
        }
        if (options.ttl().isPresent()
                && table.partitionColumns().stream().noneMatch(column -> DATED.contains(column.type()))) {
            throw refusal.apply("option 'ttl' needs a partition column that is a DATE or a timestamp");
        }
        checkFlatColumns(TableOptions.SORT, options.sortOrder(), table, refusal);
        if (options.hasFullChangelog() && (!table.isKeyed() || table.isAdopted())) {
            throw refusal.apply("'changelog' = 'full' needs a table that has a PRIMARY KEY and takes writes");
        }
        if (table.isResolved() && options.keyIndexing() == TableOptions.KeyIndexing.NEVER && !table.isView()) {
            throw refusal.apply("its writes need the rows before them, so 'key-index' cannot be 'never'");
        }
        options.wide().ifPresent(wide -> wide.check(table, refusal));
        options.eventTime().ifPresent(eventTime -> eventTime.check(table, refusal));
        options.dedup().ifPresent(dedup -> dedup.check(table, refusal));
        SecondaryIndex.checkAll(table, refusal);
        GeneratedColumns.check(table, refusal);
    }

    static void checkOrders(String option, String column, ColumnType type, Function<String, ForebayException> refusal) {
        if (UNORDERED.contains(type) || type.isNested()) {
            throw refusal.apply("'%s' needs a number, a date, a time or text, but column '%s' is %s"
                    .formatted(option, column, type));
        }
    }

    static void checkFlatColumns(
            String option, List<String> names, TableDefinition table, Function<String, ForebayException> refusal) {
        Set<Column> named = new HashSet<>();
        for (String name : names) {
            Column column = columnOf(option, name, table, refusal);
            if (!named.add(column)) {
                throw refusal.apply("'%s' names '%s' twice".formatted(option, name));
            }
            if (column.type().isNested()) {
                throw refusal.apply("'%s' cannot use column '%s' of type %s".formatted(option, name, column.type()));
            }
        }
    }

    static Column columnOf(
            String option, String name, TableDefinition table, Function<String, ForebayException> refusal) {
        return table.findColumn(name)
                .orElseThrow(() ->
                        refusal.apply("'%s' names '%s', which is not one of its columns".formatted(option, name)));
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
}
