package dev.forebay.sources.run;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes a source's tables, and keeps their columns in step with the other system's. */
public final class Mirrors {
    private final Catalog catalog;
    private final String source;

    public Mirrors(Catalog catalog, String source) {
        this.catalog = catalog;
        this.source = source;
    }

    /** @param options those of this table */
    public TableSpec specOf(TableName name, List<Column> columns, List<String> key, SourceOptions options) {
        Map<String, String> with = new TreeMap<>(options.under(SourceOptions.WITH));
        with.put(TableOptions.SOURCE, source);
        return new TableSpec(
                name,
                columns.stream()
                        .map(column -> new TableSpec.ColumnSpec(column.name(), column.type(), true))
                        .toList(),
                key,
                options.names(SourceOptions.PARTITIONED_BY),
                with);
    }

    /** Empty if there is no such table. Refuses one that is not this source's. */
    public Optional<TableDefinition> find(TableName name) {
        Optional<TableDefinition> found = catalog.find(name);
        if (found.filter(table -> !isOwn(table)).isPresent()) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS,
                    "Table %s exists, and is not this source's. Drop it, choose another name with 'table.NAME.name', or hand it over: ALTER TABLE %s SET ('source' = '%s')"
                            .formatted(name, name, source));
        }
        return found;
    }

    /** Creates the table, or adds, widens and drops columns. If it cannot be fitted, it is refused and left as it is. */
    public TableDefinition fit(TableSpec spec) {
        TableDefinition table = find(spec.name()).orElse(null);
        if (table == null) {
            spec.define(new TableId(1));
            catalog.createDatabase(spec.name().database(), true);
            return catalog.createTable(spec, false);
        }
        for (TableChange change : changesOf(table, spec)) {
            table = catalog.alterTable(spec.name(), change);
        }
        return table;
    }

    /** Drops the table if it cannot be fitted, and a new one could. */
    public void dropIfUnfit(TableSpec spec) {
        spec.define(new TableId(1));
        find(spec.name()).ifPresent(table -> {
            try {
                changesOf(table, spec);
            } catch (ForebayException unfit) {
                catalog.dropTable(spec.name(), true);
            }
        });
    }

    /** From now on these tables take writes. */
    public void release(Predicate<TableName> chosen) {
        catalog.tables().stream()
                .filter(table -> isOwn(table) && chosen.test(table.name()))
                .forEach(table ->
                        catalog.alterTable(table.name(), new TableChange.ResetOptions(List.of(TableOptions.SOURCE))));
    }

    private boolean isOwn(TableDefinition table) {
        return table.options().source().map(Names::fold).equals(Optional.of(Names.fold(source)));
    }

    private static List<TableChange> changesOf(TableDefinition table, TableSpec spec) {
        List<TableChange> changes = new ArrayList<>();
        for (TableSpec.ColumnSpec wanted : spec.columns()) {
            Optional<Column> held = table.findColumn(wanted.name());
            if (held.isEmpty()) {
                changes.add(new TableChange.AddColumn(wanted));
            } else if (!held.get().type().equals(wanted.type())) {
                changes.add(new TableChange.WidenColumn(wanted.name(), wanted.type()));
            }
        }
        List<String> names = folded(spec.columns().stream().map(TableSpec.ColumnSpec::name));
        table.columns().stream()
                .filter(column -> !names.contains(Names.fold(column.name())))
                .forEach(column -> changes.add(new TableChange.DropColumn(column.name())));
        try {
            List<String> key = folded(table.primaryKey().stream().map(Column::name));
            if (!Set.copyOf(key).equals(Set.copyOf(folded(spec.primaryKey().stream())))) {
                throw new ForebayException(
                        ErrorCode.INVALID_DEFINITION,
                        "Its key has changed from %s to %s".formatted(key, spec.primaryKey()));
            }
            TableDefinition tried = table;
            for (TableChange change : changes) {
                tried = TableAlterations.apply(tried, change);
            }
        } catch (ForebayException unfit) {
            throw new ForebayException(unfit.code(), unfit.getMessage() + ". CALL resync makes the table anew", unfit);
        }
        return changes;
    }

    private static List<String> folded(Stream<String> names) {
        return names.map(Names::fold).toList();
    }
}
