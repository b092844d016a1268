package dev.forebay.sql.statement;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.query.ListedRows;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.Relation;
import dev.forebay.sql.query.TableView;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Answers SHOW and DESCRIBE. */
public final class Descriptions {
    private static final List<String> DESCRIBE_COLUMNS = List.of("column_name", "column_type", "null", "key", "extra");

    private final Catalog catalog;
    private final BufferAllocator allocator;

    public Descriptions(Catalog catalog, BufferAllocator allocator) {
        this.catalog = catalog;
        this.allocator = allocator;
    }

    public BatchStream databases() {
        return text(List.of("name"), catalog.databases().stream().map(List::of));
    }

    public BatchStream tables(String database) {
        String folded = Names.fold(database);
        if (catalog.databases().stream().map(Names::fold).noneMatch(folded::equals)) {
            throw new ForebayException(ErrorCode.NOT_FOUND, "Database " + database + " does not exist");
        }
        return text(
                List.of("name"),
                tableNames()
                        .filter(name -> Names.fold(name.database()).equals(folded))
                        .map(name -> List.of(name.table())));
    }

    public BatchStream allTables() {
        return text(List.of("database", "name"), tableNames().map(name -> List.of(name.database(), name.table())));
    }

    public BatchStream createTable(TableName name) {
        return text(List.of("statement"), Stream.of(List.of(createStatement(catalog.table(name)))));
    }

    public BatchStream describe(TableName name) {
        Relation relation = Relation.resolve(catalog, name);
        Optional<TableDefinition> table =
                relation instanceof TableView view ? Optional.of(view.table()) : Optional.empty();
        boolean snapshot = relation instanceof TableView view && view.kind() == TableView.Kind.SNAPSHOT;
        return text(
                DESCRIBE_COLUMNS,
                relation.columns().stream()
                        .map(column -> Arrays.asList(
                                column.name(),
                                column.type().toString(),
                                snapshot && !column.nullable() ? "NO" : "YES",
                                snapshot && table.orElseThrow().primaryKey().contains(column) ? "PRI" : null,
                                table.map(known -> roles(known, column)).orElse(null))));
    }

    public BatchStream describe(PlannedQuery query) {
        return text(
                DESCRIBE_COLUMNS,
                query.columns().stream()
                        .map(column -> Arrays.asList(column.name(), column.sqlType(), "YES", null, null)));
    }

    private Stream<TableName> tableNames() {
        return catalog.tables().stream().map(TableDefinition::name);
    }

    private BatchStream text(List<String> names, Stream<List<String>> rows) {
        return new ListedRows(
                names.stream()
                        .map(name -> new ResultColumn(name, ColumnType.Scalar.VARCHAR))
                        .toList(),
                rows.toList(),
                allocator);
    }

    private static @Nullable String roles(TableDefinition table, Column column) {
        List<String> roles = new ArrayList<>();
        if (table.partitionColumns().contains(column)) {
            roles.add("partition");
        }
        if (table.orderingColumn().equals(Optional.of(column))) {
            roles.add("ordering");
        }
        return roles.isEmpty() ? null : String.join(", ", roles);
    }

    private static String createStatement(TableDefinition table) {
        boolean inDefault = table.name().equals(TableName.of(table.name().table()));
        String name =
                inDefault ? Names.quote(table.name().table()) : table.name().toSql();
        StringJoiner elements = new StringJoiner(",\n  ", "CREATE TABLE " + name + " (\n  ", "\n)");
        table.columns()
                .forEach(column -> elements.add(
                        Names.quote(column.name()) + " " + column.type() + (column.nullable() ? "" : " NOT NULL")));
        if (table.isKeyed()) {
            elements.add("PRIMARY KEY " + list(table.primaryKey()));
        }
        String partitions =
                table.partitionColumns().isEmpty() ? "" : " PARTITIONED BY " + list(table.partitionColumns());
        StringJoiner options = new StringJoiner(", ", " WITH (", ")").setEmptyValue("");
        table.options().given().forEach((key, value) -> options.add(Literals.text(key) + " = " + Literals.text(value)));
        return elements + partitions + options + homeComment(table.home());
    }

    private static String homeComment(@Nullable TableHome home) {
        if (home == null) {
            return "";
        }
        return "\n-- " + (home.adopted() ? "adopted, read-only, at " : "stored at ")
                + home.uri().replaceAll("\\R", " ");
    }

    private static String list(List<Column> columns) {
        return columns.stream().map(column -> Names.quote(column.name())).collect(Collectors.joining(", ", "(", ")"));
    }
}
