package dev.forebay.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.flink.rows.BatchRows;
import dev.forebay.flink.rows.FlinkValues;
import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A source's batches as the rows that it emits, each with its kind. */
final class SourceRows {
    private static final byte[] DELETE = ChangeColumn.DELETE.getBytes(UTF_8);
    private static final byte[] UPDATE_BEFORE = ChangeColumn.UPDATE_BEFORE.getBytes(UTF_8);
    private static final byte[] UPDATE_AFTER = ChangeColumn.UPDATE_AFTER.getBytes(UTF_8);

    private final SourceSpec spec;
    private final List<Column> columns;
    private final RowType type;
    private final RowKind kindOfWrite;
    private final boolean onlyInserts;
    private final @Nullable Object[] fillers;

    SourceRows(SourceSpec spec) {
        this.spec = spec;
        columns = spec.columns();
        type = spec.rowType();
        kindOfWrite = spec.givesUpserts() ? RowKind.UPDATE_AFTER : RowKind.INSERT;
        onlyInserts = !spec.givesUpserts() && !spec.givesRetractions();
        // A retraction must equal the row that it takes back, NULLs and all.
        boolean fillsTimes = spec.watermarked() && spec.givesUpserts();
        fillers = spec.produced().getChildren().stream()
                .map(field -> needsFiller(field, fillsTimes) ? FlinkValues.filler(field) : null)
                .toArray();
    }

    BatchRows of(VectorSchemaRoot batch) {
        return BatchRows.of(batch, columns, type);
    }

    /** Of a row of the snapshot, and of any change that is neither a delete nor an image of an update. */
    RowKind kindOfWrite() {
        return kindOfWrite;
    }

    RowKind kindOf(byte[] operation) {
        if (Arrays.equals(operation, DELETE)) {
            return RowKind.DELETE;
        }
        if (Arrays.equals(operation, UPDATE_BEFORE)) {
            return RowKind.UPDATE_BEFORE;
        }
        return Arrays.equals(operation, UPDATE_AFTER) ? RowKind.UPDATE_AFTER : kindOfWrite;
    }

    /** Null for a delete that is ignored. */
    @Nullable
    RowData read(BatchRows batch, int index, RowKind kind) {
        boolean delete = kind == RowKind.DELETE;
        if (delete && onlyInserts && spec.options().ignoreDeletes()) {
            return null;
        }
        if (delete && onlyInserts) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Rows were removed from %s, whose stream has only inserts. Set '%s' = 'true', or read its $changes"
                            .formatted(spec.table(), ConnectorOptions.SCAN_IGNORE_DELETES.key()));
        }
        GenericRowData row = batch.row(index);
        row.setRowKind(kind);
        for (int field = 0; delete && field < fillers.length; field++) {
            if (row.isNullAt(field)) {
                row.setField(field, fillers[field]);
            }
        }
        return row;
    }

    /** A delete may have only its key, but Flink reads a NOT NULL field without looking, and so it does the event time. */
    private static boolean needsFiller(LogicalType field, boolean fillsTimes) {
        boolean mayGiveTime = field.is(LogicalTypeFamily.TIMESTAMP) || field.is(LogicalTypeRoot.BIGINT);
        return !field.isNullable() || (fillsTimes && mayGiveTime);
    }
}
