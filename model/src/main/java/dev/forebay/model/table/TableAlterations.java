package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The rules by which a table's definition may change. */
public final class TableAlterations {
    /** A definition carries the columns of all its versions. */
    public static final int MAX_VERSIONS = 1000;

    /** New fields leave the last versions to ALTER TABLE. */
    private static final int MAX_VERSIONS_BY_FIELDS = 900;

    private final TableDefinition table;

    private TableAlterations(TableDefinition table) {
        this.table = table;
    }

    /** The next definition. Its schema version is greater if its columns or its shards differ. */
    public static TableDefinition apply(TableDefinition table, TableChange change) {
        TableAlterations altering = new TableAlterations(table);
        if (change instanceof TableChange.ReplaceView replace) {
            return ViewReplacement.of(table, replace.next());
        }
        if (table.isView()
                && !(change instanceof TableChange.SetOptions || change instanceof TableChange.ResetOptions)) {
            throw altering.invalid("it is a materialized view, whose columns CREATE OR REPLACE changes");
        }
        if (change instanceof TableChange.AddColumn add) {
            return altering.add(List.of(add.column()));
        }
        if (change instanceof TableChange.AddFields fields) {
            return altering.addFields(fields.columns());
        }
        if (change instanceof TableChange.DropColumn drop) {
            return altering.drop(table.column(drop.name()));
        }
        if (change instanceof TableChange.RenameColumn rename) {
            return altering.rename(table.column(rename.from()), rename.to());
        }
        if (change instanceof TableChange.WidenColumn widen) {
            return altering.widen(table.column(widen.name()), widen.type());
        }
        if (change instanceof TableChange.SetOptions set) {
            return altering.replaceOptions(set.options().keySet(), set.options());
        }
        return altering.replaceOptions(((TableChange.ResetOptions) change).keys(), Map.of());
    }

    private TableDefinition addFields(List<TableSpec.ColumnSpec> fields) {
        if (!table.options().addsUnknownFields()) {
            throw invalid("new fields add columns only with 'unknown-fields' = 'add'");
        }
        List<TableSpec.ColumnSpec> missing = fields.stream()
                .filter(field -> table.findColumn(field.name()).isEmpty())
                .toList();
        if (missing.isEmpty()) {
            return table;
        }
        if (table.columns().size() + missing.size() > TableSpec.MAX_COLUMNS
                || table.schemaVersion() >= MAX_VERSIONS_BY_FIELDS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Table %s cannot gain %d columns for new fields, such as '%s': it has %d of at most %d, and %d of the %d schema versions that new fields may use"
                            .formatted(
                                    table.name(),
                                    missing.size(),
                                    missing.get(0).name(),
                                    table.columns().size(),
                                    TableSpec.MAX_COLUMNS,
                                    table.schemaVersion(),
                                    MAX_VERSIONS_BY_FIELDS));
        }
        return add(missing);
    }

    private TableDefinition add(List<TableSpec.ColumnSpec> all) {
        List<Column> columns = table.columns();
        int id = table.lastColumnId();
        for (TableSpec.ColumnSpec added : all) {
            columns = with(columns, added, ++id);
        }
        return next(columns, table.options());
    }

    private List<Column> with(List<Column> others, TableSpec.ColumnSpec added, int id) {
        checkFree(added.name());
        if (added.expression() != null) {
            throw invalid("the new column '%s' cannot be generated, as earlier rows have no value for it"
                    .formatted(added.name()));
        }
        if (!added.nullable()) {
            throw invalid("the new column '%s' cannot be NOT NULL, as earlier rows have no value for it"
                    .formatted(added.name()));
        }
        Column column = new Column(id, added.name(), "", added.type(), true);
        List<Column> columns = new ArrayList<>(others);
        columns.add(column);
        return withLakeName(columns, column);
    }

    private TableDefinition drop(Column column) {
        checkHasNoRole(column, "dropped");
        if (table.columns().size() == 1) {
            throw invalid("column '%s' cannot be dropped, as it is the only one".formatted(column.name()));
        }
        if (table.sortColumns().contains(column)) {
            throw invalid("column '%s' cannot be dropped while option 'sort' names it".formatted(column.name()));
        }
        return next(
                table.columns().stream().filter(other -> !other.equals(column)).toList(),
                new TableOptions(optionsFollowing(column, Optional.empty())));
    }

    private TableDefinition rename(Column column, String name) {
        if (name.equals(column.name())) {
            return table;
        }
        checkHasNoRole(column, "renamed");
        if (!Names.fold(name).equals(Names.fold(column.name()))) {
            checkFree(name);
        }
        Column renamed = new Column(column.id(), name, "", column.type(), column.nullable(), column.expression());
        Map<String, String> options = optionsFollowing(column, Optional.of(name));
        if (table.sortColumns().contains(column)) {
            options.put(
                    TableOptions.SORT,
                    NameList.spell(replace(table.sortColumns(), renamed).stream()
                            .map(Column::name)
                            .toList()));
        }
        return next(withLakeName(replace(table.columns(), renamed), renamed), new TableOptions(options));
    }

    private Map<String, String> optionsFollowing(Column column, Optional<String> renamed) {
        return SecondaryIndex.following(
                WideOptions.following(table.options().given(), column.name(), renamed), column.name(), renamed);
    }

    private TableDefinition widen(Column column, ColumnType type) {
        if (type.equals(column.type())) {
            return table;
        }
        String refused = "column '%s' cannot change from %s to %s".formatted(column.name(), column.type(), type);
        if (column.isGenerated()) {
            throw invalid(refused + ": it is generated");
        }
        checkIsNotRead(column, "widened");
        if (!Widening.allows(column.type(), type)) {
            throw invalid(refused + ": a type can only widen, in ways that keep every value for Hudi's readers too");
        }
        if (placesRows(column) && !Widening.keepsSpelling(column.type(), type)) {
            throw invalid(refused + ": that would spell the keys or partitions of its rows differently");
        }
        Column widened = new Column(column.id(), column.name(), column.lakeName(), type, column.nullable());
        return next(replace(table.columns(), widened), table.options());
    }

    private TableDefinition replaceOptions(Collection<String> keys, Map<String, String> values) {
        Map<String, String> options = new TreeMap<>(table.options().given());
        ViewOptions.refuseAmong(keys);
        for (String key : keys) {
            String known = TableOptions.checkKey(key);
            if (known.equals(TableOptions.BUCKETS)) {
                throw invalid("option 'buckets' cannot be changed; CALL rescale splits a table's buckets");
            }
            if (known.equals(TableOptions.ORDERING)
                    || known.equals(TableOptions.TOPIC)
                    || (known.equals(TableOptions.SHARDS) && !table.isRawTopic())) {
                throw invalid("option '%s' is fixed when a table is created".formatted(known));
            }
            options.remove(known);
        }
        options.putAll(values);
        TableDefinition altered = table.withOptions(new TableOptions(options));
        checkSameKind(altered);
        DefinitionRules.checkOptions(altered, this::invalid);
        if (table.eventTimeColumn().isPresent() && !table.eventTimeColumn().equals(altered.eventTimeColumn())) {
            throw invalid("option 'event-time' is fixed once it is set, since a watermark never goes back");
        }
        if (altered.shards() < table.shards()) {
            throw invalid("it has %d shards, and can gain some but lose none".formatted(table.shards()));
        }
        // With a new version, whoever still counts the old shards is out of date as after any change of columns.
        return altered.shards() == table.shards() ? altered : altered.withColumns(table.columns());
    }

    private TableDefinition next(List<Column> columns, TableOptions options) {
        DefinitionRules.checkColumns(
                columns.stream()
                        .map(column -> new TableSpec.ColumnSpec(column.name(), column.type(), column.nullable()))
                        .toList(),
                this::invalid);
        TableDefinition altered = table.withColumns(columns).withOptions(options);
        RawTopic.check(altered, this::invalid);
        checkSameKind(altered);
        options.wide().ifPresent(wide -> wide.check(altered, this::invalid));
        SecondaryIndex.checkAll(altered, this::invalid);
        return altered;
    }

    /** These decide how its changes are stored. */
    private void checkSameKind(TableDefinition altered) {
        if (altered.options().hasFullChangelog() != table.options().hasFullChangelog()) {
            throw invalid("option 'changelog' is fixed when a table is created");
        }
        if (altered.isWide() != table.isWide()) {
            throw invalid(
                    table.isWide()
                            ? "a wide table must keep one stream or aggregate"
                            : "only a table that was created with a stream or an aggregate can gain more");
        }
        if (table.isView()
                && (altered.isWide()
                        || altered.options()
                                        .view()
                                        .flatMap(ViewOptions::refresh)
                                        .isPresent()
                                != table.options()
                                        .view()
                                        .flatMap(ViewOptions::refresh)
                                        .isPresent())) {
            throw invalid("only CREATE OR REPLACE changes how a materialized view is kept up");
        }
    }

    /** A legal name is its own lake name, so another column that was only given that one makes way if it can. */
    private List<Column> withLakeName(List<Column> columns, Column named) {
        Optional<Column> holder = columns.stream()
                .filter(other -> Names.fold(other.lakeName()).equals(Names.fold(named.name())))
                .filter(other -> LakeNames.isLegal(named.name()) && role(other).isEmpty())
                .findFirst();
        if (holder.isEmpty()) {
            return replace(columns, named.withLakeName(freeLakeName(named, columns)));
        }
        List<Column> taken = replace(columns, named.withLakeName(named.name()));
        return replace(taken, holder.get().withLakeName(freeLakeName(holder.get(), taken)));
    }

    private static String freeLakeName(Column column, List<Column> columns) {
        return LakeNames.free(
                column.name(), columns.stream().map(Column::lakeName).toList());
    }

    private static List<Column> replace(List<Column> columns, Column changed) {
        return columns.stream()
                .map(column -> column.id() == changed.id() ? changed : column)
                .toList();
    }

    private void checkFree(String name) {
        if (table.findColumn(Names.check("column", name)).isPresent()) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS, "Table %s already has a column '%s'".formatted(table.name(), name));
        }
    }

    private void checkIsNotRead(Column column, String action) {
        Optional<Column> reader = GeneratedColumns.readerOf(table, column);
        if (reader.isPresent()) {
            throw invalid("column '%s' cannot be %s, as the generated column '%s' reads it"
                    .formatted(column.name(), action, reader.get().name()));
        }
    }

    private void checkHasNoRole(Column column, String action) {
        checkIsNotRead(column, action);
        Optional<String> role = role(column);
        if (role.isPresent()) {
            throw invalid("column '%s' cannot be %s, as it is %s".formatted(column.name(), action, role.get()));
        }
    }

    private Optional<String> role(Column column) {
        if (placesRows(column)) {
            return Optional.of(table.primaryKey().contains(column) ? "in the PRIMARY KEY" : "a partition column");
        }
        if (table.eventTimeColumn().equals(Optional.of(column))) {
            return Optional.of("the event time");
        }
        if (table.dedupColumns().contains(column)) {
            return Optional.of("in 'dedup.key'");
        }
        return table.orderingColumn().filter(column::equals).map(ordering -> "the ordering column");
    }

    private boolean placesRows(Column column) {
        return table.primaryKey().contains(column) || table.partitionColumns().contains(column);
    }

    private ForebayException invalid(String reason) {
        return new ForebayException(ErrorCode.INVALID_DEFINITION, "Cannot alter table " + table.name() + ": " + reason);
    }
}
