package dev.forebay.lake;

import dev.forebay.model.table.TableDefinition;

/** The warehouse: one Hudi table for each Forebay table. All that it reports as done is durable. */
public interface Lake extends AutoCloseable {
    /** Makes the empty Hudi table, or finishes making it. Refuses a folder that holds something else. */
    void create(TableDefinition table);

    /** Removes the table's folder if it is this table's. One that was adopted is only detached. Can be repeated. */
    void drop(TableDefinition table);

    /** Reads and writes by this version of the definition. Touches no storage until the table is used. */
    LakeTable table(TableDefinition table);

    /** The table's change segments. Using them loads no Hudi or DuckDB class. */
    SideFiles changeSegments(TableDefinition table);

    /** Where the tasks of direct writes put change segments that are not committed. */
    SideFiles stagedSegments(TableDefinition table);

    Adoptions adoptions();

    LakeCopies copies();

    /** Using it loads no Hudi or DuckDB class. */
    WarehouseCatalog catalog();

    /** Lets go of all that is known of a table, so that its next use reads it anew. Touches no storage. */
    void forget(TableDefinition table);

    /** Forgets a table that is no longer worked on, before another group serves it. No earlier owner can change it then. */
    void release(TableDefinition table);

    @Override
    void close();
}
