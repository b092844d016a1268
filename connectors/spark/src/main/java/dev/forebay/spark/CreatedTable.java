package dev.forebay.spark;

import dev.forebay.spark.table.TableHandle;
import org.apache.spark.sql.connector.catalog.StagedTable;

/** The table that a CREATE TABLE AS has made and is filling. It goes again if the query fails. */
final class CreatedTable extends ForebayTable implements StagedTable {
    private final Runnable drop;

    CreatedTable(TableHandle table, Runnable drop) {
        super(table);
        this.drop = drop;
    }

    @Override
    public void commitStagedChanges() {}

    @Override
    public void abortStagedChanges() {
        drop.run();
    }
}
