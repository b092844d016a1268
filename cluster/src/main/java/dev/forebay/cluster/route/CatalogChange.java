package dev.forebay.cluster.route;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import org.jspecify.annotations.Nullable;

/** A change of the catalog, on its way to an owner. */
sealed interface CatalogChange {
    Result makeIn(Catalog catalog);

    /** What the change gives back, if anything. */
    record Result(@Nullable TableDefinition table, @Nullable String location) {
        static final Result NONE = new Result(null, null);

        static Result of(TableDefinition table) {
            return new Result(table, null);
        }
    }

    record CreateDatabase(String name, boolean ifNotExists) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            catalog.createDatabase(name, ifNotExists);
            return Result.NONE;
        }
    }

    /** Of one that has no tables. */
    record DropDatabase(String name, boolean ifExists) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            catalog.dropDatabase(name, ifExists, false);
            return Result.NONE;
        }
    }

    record CreateTable(TableSpec spec, boolean ifNotExists) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            return Result.of(catalog.createTable(spec, ifNotExists));
        }
    }

    record Adopt(TableName name, String uri) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            return Result.of(catalog.adopt(name, uri));
        }
    }

    record DropTable(TableName name, TableId id) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            catalog.dropTable(stillOf(id, name, catalog), false);
            return Result.NONE;
        }
    }

    record AlterTable(TableName name, TableId id, TableChange change) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            return Result.of(catalog.alterTable(stillOf(id, name, catalog), change));
        }
    }

    record Upgrade(TableName name, TableId id) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            return Result.of(catalog.upgrade(stillOf(id, name, catalog)));
        }
    }

    record Detach(TableName name, TableId id) implements CatalogChange {
        @Override
        public Result makeIn(Catalog catalog) {
            return new Result(null, catalog.detach(stillOf(id, name, catalog)));
        }
    }

    /** A repeat must not reach a later table of the same name. */
    private static TableName stillOf(TableId id, TableName name, Catalog catalog) {
        if (!catalog.table(name).id().equals(id)) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table %s was dropped, and another now has its name".formatted(name));
        }
        return name;
    }
}
