package dev.forebay.model.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.ColumnType;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;

class PackedCheckTest {
    private static final ColumnType NESTED = new ColumnType.ListOf(new ColumnType.StructOf(List.of(
            new ColumnType.Member("flags", new ColumnType.ListOf(ColumnType.Scalar.BOOLEAN)),
            new ColumnType.Member("bytes", ColumnType.Scalar.BLOB))));
    private static final List<ColumnType> TYPES = List.of(ColumnType.Scalar.SMALLINT, ColumnType.Scalar.BLOB, NESTED);

    /** Arrow's own validation is the judge of what was let through. */
    @Test
    void whatABuilderPacksPassesAndNoDamageThatPassesLeavesItsBuffers() {
        Random random = new Random(1);
        int refused = 0;
        try (BufferAllocator allocator = Allocators.root()) {
            for (int round = 0; round < 600; round++) {
                int rows = random.nextInt(140);
                try (FieldVector vector =
                        RandomValues.vector(TYPES.get(round % TYPES.size()), rows, random, allocator)) {
                    List<Layout> layouts = Layout.of(List.of(vector.getField()));
                    BatchBuilder builder = new BatchBuilder(layouts);
                    builder.add(ColumnView.of(List.of(vector)), Rows.range(0, rows));
                    long bytes = builder.packedBytes();
                    try (ArrowBuf packed = allocator.buffer(bytes)) {
                        builder.packInto(packed, 0);
                        assertThat(PackedCheck.isWellFormed(layouts, packed.memoryAddress(), bytes))
                                .isTrue();
                        assertThat(PackedCheck.isWellFormed(layouts, packed.memoryAddress(), bytes - 8))
                                .isFalse();

                        packed.setByte(random.nextLong(bytes), random.nextInt(256));
                        if (PackedCheck.isWellFormed(layouts, packed.memoryAddress(), bytes)) {
                            PackedRows.load(packed.slice(0, bytes), layouts, List.of(vector));
                            vector.validateFull();
                        } else {
                            refused++;
                        }
                    }
                }
            }
        }
        assertThat(refused).isGreaterThan(100);
    }
}
