package dev.forebay.model.plan;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.Optional;

/**
 * A Parquet file of a table, or one that lies inside a log or tombstone file. It never changes.
 *
 * @param location an absolute local path, or an {@code hdfs:} or {@code s3a:} URI whose path is not escaped, as Hadoop's
 *     {@code Path} takes it. It is no pattern, whatever characters it has.
 * @param bytes of the whole file; 0 for tombstones, whose size only the file tells
 * @param schemaVersion of the table, when it was written
 * @param parquetStart 0 in a base file. Elsewhere the Parquet starts here, after its length in 8 big-endian bytes.
 */
public record StoredFile(String location, long bytes, long rows, int schemaVersion, int parquetStart) {
    /**
     * What a column of today is in this file: look for its {@code lakeName}, which holds its {@code type} of then in the
     * lake's form. Empty if it has been added since, and so is NULL. Partition columns are in the file too.
     */
    public Optional<Column> storedAs(TableDefinition table, Column column) {
        return table.columnsAt(schemaVersion).stream()
                .filter(stored -> stored.id() == column.id())
                .findFirst();
    }
}
