package dev.forebay.lake;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.Optional;

/**
 * Takes Hudi tables that others made into the lake, and gives tables back. {@link Lake#create} starts following an
 * adopted table, and {@link Lake#drop} stops.
 */
public interface Adoptions {
    /** The definition under which the Hudi table at {@code uri} can be adopted. It changes nothing. */
    TableDefinition describe(TableId id, TableName name, String uri);

    /** The adopted table with the columns that its owner has given it by now; equal to it if they are the same. */
    TableDefinition withOwnersColumns(TableDefinition adopted);

    /**
     * Checks that an adopted table can be upgraded, and stages the files for it. No reader sees a change. The table
     * must be flushed. Once this has returned, it cannot be read until {@link #completeUpgrade} has.
     */
    void prepareUpgrade(TableDefinition adopted);

    /**
     * Carries out the upgrade that was prepared, and gives the table's next definition. Empty if there is none. Can be
     * repeated, also after a crash, until {@link #forgetUpgrade}. Throws {@code CONFLICT}, with all undone, if the owner
     * has written since.
     */
    Optional<TableDefinition> completeUpgrade(TableDefinition adopted);

    /** Removes what was kept to follow a table, once its upgraded definition is durable. */
    void forgetUpgrade(TableDefinition upgraded);

    /** Leaves a table that is no longer served as a plain Hudi table. Can be repeated. */
    void detach(TableDefinition table);
}
