package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.SecondaryIndex;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.syntax.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs CREATE INDEX and DROP INDEX, which only change a table's options. Workers do the rest. */
public final class Indexes {
    private Indexes() {}

    public static void create(Statement.CreateIndex create, Catalog catalog) {
        TableDefinition table = catalog.table(create.table());
        SecondaryIndex index = create.index();
        if (find(table, index.name()).isEmpty()) {
            String column = table.column(index.column()).name();
            catalog.alterTable(table.name(), new TableChange.SetOptions(Map.of(index.option(), column)));
        } else if (!create.ifNotExists()) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS,
                    "Table %s already has an index '%s'".formatted(table.name(), index.name()));
        }
    }

    public static void drop(Statement.DropIndex drop, Catalog catalog) {
        List<TableDefinition> tables = candidates(drop, catalog)
                .filter(table -> find(table, drop.name()).isPresent())
                .toList();
        if (tables.size() > 1) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Tables %s and %s both have an index '%s'; say which with ON"
                            .formatted(tables.get(0).name(), tables.get(1).name(), drop.name()));
        }
        if (tables.isEmpty() && !drop.ifExists()) {
            String place = drop.table().map(table -> "Table " + table).orElse("Database " + drop.database());
            throw new ForebayException(ErrorCode.NOT_FOUND, "%s has no index '%s'".formatted(place, drop.name()));
        }
        for (TableDefinition table : tables) {
            String option = find(table, drop.name()).orElseThrow().option();
            catalog.alterTable(table.name(), new TableChange.ResetOptions(List.of(option)));
        }
    }

    private static Stream<TableDefinition> candidates(Statement.DropIndex drop, Catalog catalog) {
        if (drop.table().isPresent()) {
            return drop.ifExists()
                    ? catalog.find(drop.table().get()).stream()
                    : Stream.of(catalog.table(drop.table().get()));
        }
        return catalog.tables().stream()
                .filter(table -> Names.fold(table.name().database()).equals(Names.fold(drop.database())));
    }

    private static Optional<SecondaryIndex> find(TableDefinition table, String name) {
        return table.options().indexes().stream()
                .filter(index -> index.name().equals(Names.fold(name)))
                .findFirst();
    }
}
