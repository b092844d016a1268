package dev.forebay.model.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.RandomValues;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.VectorValues;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RowFilterTest {
    @ParameterizedTest
    @EnumSource
    void rowsPassAsTheirValuesDoAndStatisticsNeverHideOne(ColumnType.Scalar type) {
        TableDefinition table = new TableSpec(
                        TableName.of("t"),
                        List.of(new TableSpec.ColumnSpec("c", type, true)),
                        List.of(),
                        List.of(),
                        Map.of())
                .define(new TableId(1));
        Random random = new Random(type.ordinal());
        int pruned = 0;
        for (int round = 0; round < 200; round++) {
            Filter filter = randomFilter(type, random);
            RowFilter rowFilter = new RowFilter(table, List.of(filter));
            try (BufferAllocator allocator = Allocators.root();
                    FieldVector vector = RandomValues.vector(type, 1 + random.nextInt(5), random, allocator)) {
                ColumnView[] batch = {ColumnView.of(vector)};
                Rows passed = rowFilter.apply(batch, Rows.range(0, vector.getValueCount()));

                assertThat(IntStream.range(0, passed.count()).map(passed::get).toArray())
                        .as("%s on %s", filter, vector)
                        .isEqualTo(IntStream.range(0, vector.getValueCount())
                                .filter(row -> filter.typed(type).matches(VectorValues.read(vector, type, row)))
                                .toArray());
                if (!rowFilter.mayMatch(column -> RowFilter.rangeOf(batch[column]))) {
                    assertThat(passed.count()).isZero();
                    pruned++;
                }
            }
        }
        assertThat(pruned).isPositive();
    }

    private static Filter randomFilter(ColumnType type, Random random) {
        Filter.Operator operator = Filter.Operator.values()[random.nextInt(Filter.Operator.values().length)];
        int count = switch (operator) {
            case IN -> 1 + random.nextInt(4);
            case IS_NULL, IS_NOT_NULL -> 0;
            default -> 1;
        };
        return new Filter(
                "c",
                operator,
                Stream.generate(() -> RandomValues.value(type, random))
                        .limit(count)
                        .toList());
    }
}
