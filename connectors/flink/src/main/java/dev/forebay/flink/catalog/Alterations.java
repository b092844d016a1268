package dev.forebay.flink.catalog;

import static dev.forebay.flink.catalog.TablesOnlyCatalog.unsupported;

import dev.forebay.flink.table.FlinkTypes;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange.AddColumn;
import dev.forebay.model.table.TableChange.DropColumn;
import dev.forebay.model.table.TableChange.RenameColumn;
import dev.forebay.model.table.TableChange.ResetOptions;
import dev.forebay.model.table.TableChange.SetOptions;
import dev.forebay.model.table.TableChange.WidenColumn;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.types.logical.RowType;

/**
 * Flink's ALTER TABLE as Forebay's statements. Flink says which columns come, go or are renamed; types and options follow
 * from the table that it wants in the end. Every step is tried on the definition first, so a refusal changes nothing.
 */
final class Alterations {
    private final TableDefinition before;
    private final List<String> statements = new ArrayList<>();
    private TableDefinition table;

    private Alterations(TableDefinition table) {
        this.before = table;
        this.table = table;
    }

    static List<String> statements(
            TableDefinition table, ResolvedCatalogTable changed, String url, List<TableChange> changes) {
        TableSpec wanted = TableSpecs.of(table.name(), url, changed);
        Alterations alterations = new Alterations(table);
        changes.forEach(alterations::changeColumns);
        alterations.reachTypes(wanted, (RowType)
                changed.getResolvedSchema().toPhysicalRowDataType().getLogicalType());
        alterations.reachOptions(new TableOptions(wanted.options()).given());
        return alterations.statements;
    }

    private void changeColumns(TableChange change) {
        if (change instanceof TableChange.AddColumn add && add.getColumn().isPhysical()) {
            TableSpec.ColumnSpec column = TableSpecs.column(add.getColumn());
            step(new AddColumn(column), "ADD COLUMN %s %s".formatted(Names.quote(column.name()), column.type()));
        } else if (change instanceof TableChange.DropColumn drop && isStored(drop.getColumnName())) {
            step(new DropColumn(drop.getColumnName()), "DROP COLUMN " + Names.quote(drop.getColumnName()));
        } else if (change instanceof TableChange.ModifyColumnName rename && isStored(rename.getOldColumnName())) {
            String from = rename.getOldColumnName();
            String to = rename.getNewColumnName();
            step(new RenameColumn(from, to), "RENAME COLUMN %s TO %s".formatted(Names.quote(from), Names.quote(to)));
        }
    }

    private void reachTypes(TableSpec wanted, RowType row) {
        List<Column> columns = table.visibleColumns();
        if (!table.primaryKey().stream()
                .filter(columns::contains)
                .map(Column::name)
                .toList()
                .equals(wanted.primaryKey())) {
            throw unsupported("Changing a primary key");
        }
        if (!columns.stream().map(Column::name).toList().equals(row.getFieldNames())) {
            throw unsupported("Moving a stored column, or adding one before another,");
        }
        for (int i = 0; i < row.getFieldCount(); i++) {
            Column column = columns.get(i);
            TableSpec.ColumnSpec spec = wanted.columns().get(i);
            if (spec.nullable() != column.nullable() && !column.isGenerated()) {
                throw unsupported("Changing whether column '%s' can be NULL".formatted(column.name()));
            }
            if (!FlinkTypes.fits(row.getTypeAt(i), column)) {
                step(
                        new WidenColumn(column.name(), spec.type()),
                        "ALTER COLUMN %s TYPE %s".formatted(Names.quote(column.name()), spec.type()));
            }
        }
    }

    /** Only what differs from the options that Flink saw: a rename may have changed others meanwhile. */
    private void reachOptions(Map<String, String> wanted) {
        Map<String, String> had = before.options().given();
        Map<String, String> set = new TreeMap<>(wanted);
        set.entrySet().removeAll(had.entrySet());
        if (!set.isEmpty()) {
            step(
                    new SetOptions(set),
                    clause(
                            "SET",
                            set.entrySet().stream()
                                    .map(option -> literal(option.getKey()) + " = " + literal(option.getValue()))));
        }
        List<String> reset =
                had.keySet().stream().filter(key -> !wanted.containsKey(key)).toList();
        if (!reset.isEmpty()) {
            step(new ResetOptions(reset), clause("RESET", reset.stream().map(Alterations::literal)));
        }
    }

    private boolean isStored(String name) {
        return table.columns().stream().anyMatch(column -> column.name().equals(name));
    }

    private void step(dev.forebay.model.table.TableChange change, String clause) {
        table = TableAlterations.apply(table, change);
        statements.add("ALTER TABLE %s %s".formatted(table.name().toSql(), clause));
    }

    private static String clause(String verb, Stream<String> items) {
        return items.collect(Collectors.joining(", ", verb + " (", ")"));
    }

    private static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
