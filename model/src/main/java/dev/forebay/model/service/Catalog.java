package dev.forebay.model.service;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Databases and tables. A change is durable when its call returns. */
public interface Catalog {
    /** Sorted by name. The default database is always there. */
    List<String> databases();

    void createDatabase(String name, boolean ifNotExists);

    /** Refuses a database that has tables, unless {@code cascade} drops them too. */
    void dropDatabase(String name, boolean ifExists, boolean cascade);

    /** Of every database, sorted by name. */
    List<TableDefinition> tables();

    Optional<TableDefinition> find(TableName name);

    default TableDefinition table(TableName name) {
        return find(name)
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "Table " + name + " does not exist"));
    }

    /** Makes the table and its empty Hudi table. With {@code ifNotExists}, gives the existing one if there is one. */
    TableDefinition createTable(TableSpec spec, boolean ifNotExists);

    /** As {@link #createTable}, but nobody finds the table until {@code fill} has returned. A failure or a crash leaves none. */
    TableDefinition createFilledTable(TableSpec spec, Consumer<TableDefinition> fill);

    /** Removes the table, its changes and its folder in the warehouse. A Hudi table that was once adopted stays. */
    void dropTable(TableName name, boolean ifExists);

    /** Gives the new definition. Writes and reads go on, and Hudi has the new schema on return if storage is up. */
    TableDefinition alterTable(TableName name, TableChange change);

    /** Serves an existing Hudi table in place, for reading and tailing. */
    TableDefinition adopt(TableName name, String uri);

    /** Makes an adopted table take writes. Does nothing to any other. */
    TableDefinition upgrade(TableName name);

    /** Flushes a table and forgets it, leaving a plain Hudi table. Gives its location. */
    String detach(TableName name);
}
