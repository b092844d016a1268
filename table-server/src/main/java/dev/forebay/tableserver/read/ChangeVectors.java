package dev.forebay.tableserver.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ChangeColumn;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.CommitRuns;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;

/** Fills the vectors of the change columns, which blocks do not store, for some blocks' rows. */
final class ChangeVectors {
    private static final byte[] DELETE = ChangeColumn.DELETE.getBytes(UTF_8);
    private static final byte[] UPSERT = ChangeColumn.UPSERT.getBytes(UTF_8);
    private static final byte[] INSERT = ChangeColumn.INSERT.getBytes(UTF_8);

    private ChangeVectors() {}

    static void fill(FieldVector vector, ChangeColumn column, boolean keyed, List<BlockRows> parts, int rows) {
        if (vector instanceof VarCharVector operations) {
            fillOperations(operations, keyed ? UPSERT : INSERT, parts, rows);
        } else {
            fillNumbers((BaseFixedWidthVector) vector, column, parts, rows);
        }
        vector.getValidityBuffer().setOne(0L, (rows + 7L) / 8);
        vector.setValueCount(rows);
    }

    /** The value of a change column that is a number or a time. */
    static long numberOf(ChangeColumn column, BlockRows part, int row) {
        CommitRuns commits = part.block().commits();
        return switch (column) {
            case SHARD -> part.shard();
            case OFFSET -> part.block().firstOffset() + row;
            case COMMIT -> commits.commit(commits.runOf(row));
            case TIME -> commits.timeMicros(commits.runOf(row));
            case OP -> throw new IllegalArgumentException("The operation is text");
        };
    }

    private static void fillNumbers(BaseFixedWidthVector vector, ChangeColumn column, List<BlockRows> parts, int rows) {
        vector.allocateNew(rows);
        long next = vector.getDataBuffer().memoryAddress();
        int width = vector.getTypeWidth();
        for (BlockRows part : parts) {
            for (int nth = 0; nth < part.rows().count(); nth++, next += width) {
                long number = numberOf(column, part, part.rows().get(nth));
                if (width == Long.BYTES) {
                    MemoryUtil.putLong(next, number);
                } else {
                    MemoryUtil.putInt(next, (int) number);
                }
            }
        }
    }

    /** All three operations have names of one length. */
    private static void fillOperations(VarCharVector vector, byte[] notDelete, List<BlockRows> parts, int rows) {
        vector.allocateNew((long) DELETE.length * rows, rows);
        long offsets = vector.getOffsetBuffer().memoryAddress();
        long data = vector.getDataBuffer().memoryAddress();
        int filled = 0;
        for (BlockRows part : parts) {
            for (int nth = 0; nth < part.rows().count(); nth++) {
                byte[] name = part.block().isDelete(part.rows().get(nth)) ? DELETE : notDelete;
                MemoryUtil.copyToMemory(name, 0, data + (long) name.length * filled++, name.length);
                MemoryUtil.putInt(offsets + 4L * filled, name.length * filled);
            }
        }
        vector.setLastSet(rows - 1);
    }
}
