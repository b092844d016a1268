package dev.forebay.lake.layout;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.util.List;

/** The columns that Hudi adds to a table's own. */
public final class MetaColumns {
    public static final Column COMMIT_TIME = text("_hoodie_commit_time");
    public static final Column SEQUENCE_NUMBER = text("_hoodie_commit_seqno");
    public static final Column RECORD_KEY = text("_hoodie_record_key");
    public static final Column PARTITION_PATH = text("_hoodie_partition_path");
    public static final Column FILE_NAME = text("_hoodie_file_name");

    /** Every data file starts with these. */
    public static final List<Column> LEADING =
            List.of(COMMIT_TIME, SEQUENCE_NUMBER, RECORD_KEY, PARTITION_PATH, FILE_NAME);

    /** The last column of a keyed table. Hudi takes a row in which it is true for a delete. */
    public static final String DELETED = "_hoodie_is_deleted";

    private MetaColumns() {}

    private static Column text(String name) {
        return new Column(0, name, name, ColumnType.Scalar.VARCHAR, true);
    }
}
