package dev.forebay.lake.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** The values of {@link LakeScan#ROW_ID}: a tag for the file, a colon, and the row's number in the file. */
public final class RowIds {
    /** This and {@link #ROW_NUMBER} can be asked of base files beside the table's columns. */
    public static final Column ID = new Column(0, "_forebay_row", "_forebay_row", ColumnType.Scalar.VARCHAR, false);

    public static final Column ROW_NUMBER =
            new Column(0, "_forebay_row_number", "_forebay_row_number", ColumnType.Scalar.BIGINT, false);

    private RowIds() {}

    /** {@link #ID} for {@link LakeScan#ROW_ID} under any display name, and else the column itself. */
    public static Column resolve(Column column) {
        return column.id() == 0 && column.lakeName().equals(LakeScan.ROW_ID.lakeName()) ? ID : column;
    }

    public static String tagOf(DataFile file) {
        return UUID.nameUUIDFromBytes(file.path().getBytes(UTF_8)).toString();
    }

    public static String tagSql(String rowId) {
        return "split_part(" + rowId + ", ':', 1)";
    }

    public static String rowNumberSql(String rowId) {
        return "TRY_CAST(split_part(" + rowId + ", ':', 2) AS BIGINT)";
    }

    /** The shard of a row's insert, where its record key is ours: the shard and the offset. Else 0. */
    public static String shardSql(TableDefinition table) {
        return "coalesce(TRY_CAST(regexp_extract(%s, '^([0-9]{1,3})_[0-9]+$', 1) AS BIGINT), 0) %% %d"
                .formatted(SqlText.name(MetaColumns.RECORD_KEY), table.shards());
    }

    static String sql(List<DataFile> files, String fileIndex, String rowNumber) {
        String tags =
                files.stream().map(file -> SqlText.literal(tagOf(file) + ":")).collect(Collectors.joining(", "));
        return "[%s][CAST(%s AS BIGINT) + 1] || %s".formatted(tags, fileIndex, rowNumber);
    }
}
