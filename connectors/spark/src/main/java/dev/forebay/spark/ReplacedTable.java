package dev.forebay.spark;

import dev.forebay.spark.table.TableHandle;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** A REPLACE TABLE that keeps the definition, as an overwrite. Spark by itself would drop the table before the query runs. */
final class ReplacedTable extends ForebayTable implements StagedTable {
    private boolean written;

    ReplacedTable(TableHandle table) {
        super(table);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        written = true;
        return ((SupportsTruncate) super.newWriteBuilder(info)).truncate();
    }

    @Override
    public void commitStagedChanges() {
        if (!written) {
            truncateTable();
        }
    }

    @Override
    public void abortStagedChanges() {}
}
