package dev.forebay.tableserver.purge;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.ChangeKind;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.BlockSchemas;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Takes the values out of changes, which keep their offsets. On a keyed table a change becomes a delete with only its key
 * and ordering value, so the fold stays the same. On an append table all its columns become NULL, and it is marked as {@link OpenBlock#isErased erased}.
 */
final class Blanks {
    private final TableDefinition table;
    private final BlockSchemas schemas;
    private final BufferAllocator allocator;
    private final BitSet kept = new BitSet();

    Blanks(TableDefinition table, BlockSchemas schemas, BufferAllocator allocator) {
        this.table = table;
        this.schemas = schemas;
        this.allocator = allocator;
        Stream.concat(table.mergeKey().stream(), table.orderingColumn().stream())
                .forEach(column -> kept.set(table.indexOf(column)));
    }

    boolean isBlank(OpenBlock block, int row) {
        for (int i = 0; i < table.columns().size(); i++) {
            if (!kept.get(i) && !block.columns()[i].isNull(row)) {
                return false;
            }
        }
        return !table.isKeyed() || (block.isDelete(row) && !block.isBeforeImage(row));
    }

    /** Writes a segment anew with some of its rows blank. The cursor reads all of it, with this table's columns. */
    Segment rewrite(Segment segment, BitSet rows, ShardCursor cursor, SegmentDrafts drafts) {
        Segment file = drafts.write(
                segment.shard(),
                () -> {
                    BlockRows part = cursor.next();
                    if (part == null) {
                        return null;
                    }
                    int first = Math.toIntExact(part.block().firstOffset() - segment.firstOffset());
                    return erase(part, row -> rows.get(first + row));
                },
                allocator);
        return segment.movedTo(file);
    }

    /** Takes the block over, and gives one in which the rows that {@code erased} names are blank. */
    private BlockRows erase(BlockRows part, IntPredicate erased) {
        int version = table.schemaVersion();
        try (OpenBlock block = part.block();
                VectorSchemaRoot nulls = VectorSchemaRoot.create(schemas.schema(version), allocator)) {
            ColumnView[] blank = blankOf(block, nulls);
            BatchBuilder builder = new BatchBuilder(schemas.layouts(version));
            for (int from = 0; from < block.rows(); ) {
                int to = from + 1;
                while (to < block.rows() && erased.test(to) == erased.test(from)) {
                    to++;
                }
                builder.add(erased.test(from) ? blank : block.columns(), Rows.range(from, to));
                from = to;
            }
            ArrowBuf packed = allocator.buffer(builder.packedBytes());
            builder.packInto(packed, 0);
            return new BlockRows(part.shard(), block.withRows(packed, version, schemas.layouts(version)), part.rows());
        }
    }

    private ColumnView[] blankOf(OpenBlock block, VectorSchemaRoot nulls) {
        int flagIndex = table.columns().size();
        nulls.allocateNew();
        BitVector deleted = (BitVector) nulls.getVector(flagIndex);
        for (int row = 0; row < block.rows(); row++) {
            deleted.setSafe(row, table.isKeyed() || block.isDelete(row) ? 1 : 0);
            if (!table.isKeyed()) {
                deleted.setNull(row);
            }
            if (block.hasKinds()) {
                // Only a delete stays listed, so that a reader of the full changelog gets no more of them than there
                // were rows.
                ChangeKind kind =
                        block.isDelete(row) && !block.isBeforeImage(row) ? block.kindOf(row) : ChangeKind.UNLISTED;
                ((VarBinaryVector) nulls.getVector(flagIndex + 1)).setSafe(row, new byte[] {(byte) kind.ordinal()});
            }
        }
        nulls.setRowCount(block.rows());
        ColumnView[] blank = ColumnView.of(nulls.getFieldVectors());
        kept.stream().forEach(index -> blank[index] = block.columns()[index]);
        return blank;
    }
}
