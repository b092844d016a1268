package dev.forebay.model.batch;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.WideOptions;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * The mark of a row that is written to a wide table. It tells a column that is not written from one that is written as
 * NULL: bit {@code id} of its bytes is set if the column with that id is written. A row with no mark writes every column.
 */
public final class OmittedColumns {
    private OmittedColumns() {}

    /** The mark of a row that writes only the columns at the places that pass. */
    public static byte[] markOf(TableDefinition table, IntPredicate isWritten) {
        BitSet ids = new BitSet();
        for (int place = 0; place < table.columns().size(); place++) {
            ids.set(table.columns().get(place).id(), isWritten.test(place));
        }
        return ids.toByteArray();
    }

    public static byte[] markOf(TableDefinition table, Collection<Column> written) {
        return markOf(table, place -> written.contains(table.columns().get(place)));
    }

    /** The vector of marks in a batch of a wide table that has the layout of a write. */
    public static VarBinaryVector marksIn(TableDefinition table, VectorSchemaRoot batch) {
        return (VarBinaryVector) batch.getVector(table.columns().size() + 1);
    }

    public static boolean isWritten(ColumnView marks, int row, Column column) {
        if (marks.isNull(row)) {
            return true;
        }
        int place = column.id() >>> 3;
        return place < marks.length(row)
                && ((MemoryUtil.getByte(marks.bytesAddress(row) + place) >>> (column.id() & 7)) & 1) != 0;
    }

    /**
     * Refuses a batch of a write that names its stream, if it deletes a row or holds another stream's column.
     *
     * @param rowsBefore how many rows of the same write came earlier
     */
    public static void checkOnly(TableDefinition table, String stream, VectorSchemaRoot batch, long rowsBefore) {
        WideOptions.Share own = WideOptions.share(table, stream);
        ColumnView marks = ColumnView.of(marksIn(table, batch));
        ColumnView deleted = ColumnView.of(batch.getVector(table.columns().size()));
        List<Column> allowed = own.columns().stream().map(table::column).toList();
        for (Column column : table.columns()) {
            if (allowed.contains(column)
                    || column.isGenerated()
                    || table.primaryKey().contains(column)
                    || table.orderingColumn().filter(column::equals).isPresent()) {
                continue;
            }
            for (int row = 0; row < batch.getRowCount(); row++) {
                if (deleted.getBoolean(row) || isWritten(marks, row, column)) {
                    throw new ForebayException(
                            ErrorCode.INVALID_ROW,
                            "Table %s, row %d: %s column '%s', which is not one of stream '%s'"
                                    .formatted(
                                            table.name(),
                                            rowsBefore + row + 1,
                                            deleted.getBoolean(row) ? "a delete would remove" : "it holds",
                                            column.name(),
                                            own.stream()));
                }
            }
        }
    }
}
