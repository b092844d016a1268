package dev.forebay.spark;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange.AddColumn;
import dev.forebay.model.table.TableChange.DropColumn;
import dev.forebay.model.table.TableChange.RenameColumn;
import dev.forebay.model.table.TableChange.ResetOptions;
import dev.forebay.model.table.TableChange.SetOptions;
import dev.forebay.model.table.TableChange.WidenColumn;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import dev.forebay.spark.table.SparkTypes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableChange;

/**
 * Spark's ALTER TABLE as Forebay's statements, which make one change each. All are tried on a copy of the definition
 * first, so that a refusal leaves the table as it was.
 */
final class Alterations {
    private final List<String> statements = new ArrayList<>();
    private TableDefinition table;

    private Alterations(TableDefinition table) {
        this.table = table;
    }

    static List<String> statements(TableDefinition table, TableChange... changes) {
        Alterations alterations = new Alterations(table);
        Map<String, String> set = new LinkedHashMap<>();
        List<String> reset = new ArrayList<>();
        for (TableChange change : changes) {
            if (change instanceof TableChange.SetProperty property) {
                set.put(option(property.property()), property.value());
            } else if (change instanceof TableChange.RemoveProperty property) {
                reset.add(option(property.property()));
            } else {
                alterations.changeColumn(change);
            }
        }
        if (!set.isEmpty()) {
            Stream<String> pairs =
                    set.entrySet().stream().map(pair -> text(pair.getKey()) + " = " + text(pair.getValue()));
            alterations.add(new SetOptions(set), "SET " + list(pairs));
        }
        if (!reset.isEmpty()) {
            alterations.add(
                    new ResetOptions(reset), "RESET " + list(reset.stream().map(Alterations::text)));
        }
        return alterations.statements;
    }

    private void changeColumn(TableChange change) {
        if (change instanceof TableChange.AddColumn add) {
            if (add.position() != null) {
                throw TableSpecs.unsupported("Adding a column FIRST or AFTER another");
            }
            TableSpec.ColumnSpec column =
                    TableSpecs.column(columnOf(add), add.dataType(), add.isNullable(), add.comment() != null);
            add(new AddColumn(column), "ADD COLUMN " + Names.quote(column.name()) + " " + column.type());
        } else if (change instanceof TableChange.DeleteColumn drop) {
            String name = columnOf(drop);
            if (!Boolean.TRUE.equals(drop.ifExists()) || table.findColumn(name).isPresent()) {
                add(new DropColumn(name), "DROP COLUMN " + Names.quote(name));
            }
        } else if (change instanceof TableChange.RenameColumn rename) {
            String name = columnOf(rename);
            add(
                    new RenameColumn(name, rename.newName()),
                    "RENAME COLUMN " + Names.quote(name) + " TO " + Names.quote(rename.newName()));
        } else if (change instanceof TableChange.UpdateColumnType update) {
            List<String> path = List.of(update.fieldNames());
            String name = path.get(0);
            ColumnType type = replace(
                    table.column(name).type(),
                    path.subList(1, path.size()),
                    SparkTypes.columnTypeOf(update.newDataType(), name));
            add(new WidenColumn(name, type), "ALTER COLUMN " + Names.quote(name) + " TYPE " + type);
        } else {
            throw TableSpecs.unsupported("The change " + change.getClass().getSimpleName());
        }
    }

    private void add(dev.forebay.model.table.TableChange change, String clause) {
        table = TableAlterations.apply(table, change);
        statements.add("ALTER TABLE " + table.name().toSql() + " " + clause);
    }

    /** Spark has checked the path, in which a list has an {@code element}, and a map a {@code key} and a {@code value}. */
    private static ColumnType replace(ColumnType type, List<String> path, ColumnType wider) {
        if (path.isEmpty()) {
            return wider;
        }
        List<String> rest = path.subList(1, path.size());
        if (type instanceof ColumnType.ListOf list) {
            return new ColumnType.ListOf(replace(list.element(), rest, wider));
        }
        if (type instanceof ColumnType.MapOf map) {
            return path.get(0).equals("key")
                    ? new ColumnType.MapOf(replace(map.key(), rest, wider), map.value())
                    : new ColumnType.MapOf(map.key(), replace(map.value(), rest, wider));
        }
        return new ColumnType.StructOf(((ColumnType.StructOf) type)
                .members().stream()
                        .map(member -> member.name().equals(path.get(0))
                                ? new ColumnType.Member(member.name(), replace(member.type(), rest, wider))
                                : member)
                        .toList());
    }

    private static String columnOf(TableChange.ColumnChange change) {
        if (change.fieldNames().length > 1) {
            throw TableSpecs.unsupported(
                    "Adding, dropping or renaming the nested field " + String.join(".", change.fieldNames()));
        }
        return change.fieldNames()[0];
    }

    private static String option(String property) {
        if (property.equalsIgnoreCase(TableSpecs.PRIMARY_KEY)) {
            throw TableSpecs.unsupported("Changing a table's '" + TableSpecs.PRIMARY_KEY + "'");
        }
        return property;
    }

    private static String text(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    private static String list(Stream<String> items) {
        return items.collect(Collectors.joining(", ", "(", ")"));
    }
}
