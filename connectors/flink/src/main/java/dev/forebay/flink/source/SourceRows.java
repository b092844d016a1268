package dev.forebay.flink.source;

import dev.forebay.flink.rows.BatchRows;
import dev.forebay.flink.rows.FlinkValues;
import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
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
    private final SourceSpec spec;
    private final List<Column> columns;
    private final RowType type;
    private final RowKind kindOfWrite;
    private final @Nullable Object[] fillers;

    SourceRows(SourceSpec spec) {
        this.spec = spec;
        columns = spec.columns();
        type = spec.rowType();
        kindOfWrite = spec.givesUpserts() ? RowKind.UPDATE_AFTER : RowKind.INSERT;
        fillers = spec.produced().getChildren().stream()
                .map(field -> needsFiller(field, spec.watermarked()) ? FlinkValues.filler(field) : null)
                .toArray();
    }

    BatchRows of(VectorSchemaRoot batch) {
        return BatchRows.of(batch, columns, type);
    }

    /** Null for a delete that is ignored. */
    @Nullable
    RowData read(BatchRows batch, int index, boolean delete) {
        if (delete && spec.options().ignoreDeletes() && !spec.givesUpserts()) {
            return null;
        }
        if (delete && !spec.givesUpserts()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Rows were removed from %s, whose stream has only inserts. Set '%s' = 'true', or read its $changes"
                            .formatted(spec.table(), ConnectorOptions.SCAN_IGNORE_DELETES.key()));
        }
        GenericRowData row = batch.row(index);
        row.setRowKind(delete ? RowKind.DELETE : kindOfWrite);
        for (int field = 0; delete && field < fillers.length; field++) {
            if (row.isNullAt(field)) {
                row.setField(field, fillers[field]);
            }
        }
        return row;
    }

    /** A delete has only its key, but Flink reads a NOT NULL field without looking, and so it does the event time. */
    private static boolean needsFiller(LogicalType field, boolean watermarked) {
        boolean mayGiveTime = field.is(LogicalTypeFamily.TIMESTAMP) || field.is(LogicalTypeRoot.BIGINT);
        return !field.isNullable() || (watermarked && mayGiveTime);
    }
}
