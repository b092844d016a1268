package dev.forebay.tableserver.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.ChangeKind;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.CommitRuns;
import dev.forebay.tableserver.block.OpenBlock;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;

/** Fills the vectors of the change columns, which blocks do not store, for some blocks' rows. */
final class ChangeVectors {
    private static final byte[][] OPERATIONS = Arrays.stream(ChangeKind.values())
            .map(kind -> kind.operation().getBytes(UTF_8))
            .toArray(byte[][]::new);
    private static final int LONGEST_OPERATION = ChangeColumn.UPDATE_BEFORE.length();

    private ChangeVectors() {}

    static void fill(FieldVector vector, ChangeColumn column, boolean keyed, List<BlockRows> parts, int rows) {
        if (vector instanceof VarCharVector operations) {
            fillOperations(operations, keyed, parts, rows);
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

    static ChangeKind kindOf(OpenBlock block, int row, boolean keyed) {
        if (block.hasKinds()) {
            return block.kindOf(row);
        }
        return block.isDelete(row) ? ChangeKind.DELETE : keyed ? ChangeKind.UPSERT : ChangeKind.INSERT;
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

    private static void fillOperations(VarCharVector vector, boolean keyed, List<BlockRows> parts, int rows) {
        vector.allocateNew((long) LONGEST_OPERATION * rows, rows);
        long offsets = vector.getOffsetBuffer().memoryAddress();
        long data = vector.getDataBuffer().memoryAddress();
        int filled = 0;
        int end = 0;
        for (BlockRows part : parts) {
            for (int nth = 0; nth < part.rows().count(); nth++) {
                byte[] name = OPERATIONS[
                        kindOf(part.block(), part.rows().get(nth), keyed).ordinal()];
                MemoryUtil.copyToMemory(name, 0, data + end, name.length);
                end += name.length;
                MemoryUtil.putInt(offsets + 4L * ++filled, end);
            }
        }
        vector.setLastSet(rows - 1);
    }
}
