package dev.forebay.lake.outside;

import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;

/** Commits to a keyed table's folder as another Hudi writer does, for the tests of other modules. */
public final class OutsideCommits {
    private OutsideCommits() {}

    /** @param query gives the table's columns, and then whether each row is a delete */
    public static void write(Path root, TableDefinition table, String query) throws IOException, SQLException {
        String names = String.join(
                ", ", table.columns().stream().map(column -> column.lakeName()).toList());
        OtherWriter writer = new OtherWriter(root, table);
        writer.log(
                "",
                OtherWriter.bucket(0),
                writer.parquet("FROM (%s) AS given(%s, %s)".formatted(query, names, MetaColumns.DELETED)));
        writer.complete();
    }
}
