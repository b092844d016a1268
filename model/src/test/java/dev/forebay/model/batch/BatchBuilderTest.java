package dev.forebay.model.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.ListOf;
import dev.forebay.model.table.ColumnType.MapOf;
import dev.forebay.model.table.ColumnType.Member;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.ColumnType.StructOf;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BatchBuilderTest {
    static Stream<ColumnType> types() {
        StructOf struct =
                new StructOf(List.of(new Member("a", Scalar.BOOLEAN), new Member("b", new ListOf(Scalar.VARCHAR))));
        return Stream.concat(
                Stream.of(Scalar.values()),
                Stream.of(
                        new ColumnType.Decimal(38, 4),
                        struct,
                        new ListOf(new ListOf(Scalar.SMALLINT)),
                        new ListOf(struct),
                        new MapOf(Scalar.INTEGER, struct)));
    }

    @ParameterizedTest
    @MethodSource("types")
    void gatheredRowsKeepTheirValues(ColumnType type) {
        Random random = new Random(type.toString().hashCode());
        Schema schema = new Schema(List.of(ArrowSchemas.field("c", type)));
        BatchBuilder builder = new BatchBuilder(schema);
        try (BufferAllocator allocator = Allocators.root();
                VectorSchemaRoot built = VectorSchemaRoot.create(schema, allocator)) {
            for (int round = 0; round < 30; round++) {
                List<FieldVector> sources = new ArrayList<>();
                List<Object> expected = new ArrayList<>();
                for (int part = random.nextInt(4); part > 0; part--) {
                    FieldVector source = RandomValues.vector(type, random.nextInt(150), random, allocator);
                    sources.add(source);
                    Rows rows = Rows.range(random.nextInt(source.getValueCount() + 1), source.getValueCount());
                    Rows picked = random.nextBoolean() ? rows : rows.filter(row -> random.nextBoolean());
                    builder.add(new ColumnView[] {ColumnView.of(source)}, picked);
                    IntStream.range(0, picked.count())
                            .forEach(nth -> expected.add(VectorValues.read(source, type, picked.get(nth))));
                }
                builder.buildInto(built, allocator);
                sources.forEach(FieldVector::close);

                Object[] actual = IntStream.range(0, built.getRowCount())
                        .mapToObj(row -> VectorValues.read(built.getVector(0), type, row))
                        .toArray();
                assertThat(actual).isEqualTo(expected.toArray());
            }
        }
    }

    @Test
    void aBuildThatFindsNoMemoryForgetsItsSources() {
        ColumnType type = new ListOf(Scalar.VARCHAR);
        Schema schema = new Schema(List.of(ArrowSchemas.field("c", type)));
        BatchBuilder builder = new BatchBuilder(schema);
        long emptyBytes = builder.packedBytes();
        try (BufferAllocator allocator = Allocators.root();
                BufferAllocator exhausted = Allocators.root(0);
                FieldVector source = RandomValues.vector(type, 50, new Random(1), allocator);
                VectorSchemaRoot built = VectorSchemaRoot.create(schema, allocator)) {
            builder.add(new ColumnView[] {ColumnView.of(source)}, Rows.range(0, 50));

            assertThatThrownBy(() -> builder.buildInto(built, exhausted)).hasMessageContaining("memory limit");
            assertThat(builder.rows()).isZero();
            assertThat(builder.packedBytes()).isEqualTo(emptyBytes);
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void rawValuesOrderAndHashAsTheirJavaValuesDo(ColumnType type) {
        ColumnType compared = type.isNested() ? new ColumnType.Decimal(5, 2) : type;
        try (BufferAllocator allocator = Allocators.root();
                FieldVector vector = RandomValues.vector(
                        compared, 60, new Random(type.toString().hashCode()), allocator)) {
            ColumnView view = ColumnView.of(vector);
            int[] rows = IntStream.range(0, 60).filter(row -> !view.isNull(row)).toArray();
            for (int left : rows) {
                Object value = VectorValues.read(vector, compared, left);
                assertThat(Values.compare(view.value(left).toValue(compared), value))
                        .isZero();
                for (int right : rows) {
                    int order = Integer.signum(Values.compare(value, VectorValues.read(vector, compared, right)));
                    assertThat(Integer.signum(view.compare(left, view, right))).isEqualTo(order);
                    assertThat(Integer.signum(view.compare(left, view.value(right))))
                            .isEqualTo(order);
                    assertThat(view.hash(left, 1) == view.hash(right, 1)).isEqualTo(order == 0);
                }
            }
        }
    }
}
