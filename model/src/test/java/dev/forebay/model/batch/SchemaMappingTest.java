package dev.forebay.model.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Decimal;
import dev.forebay.model.table.ColumnType.ListOf;
import dev.forebay.model.table.ColumnType.MapOf;
import dev.forebay.model.table.ColumnType.Member;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.ColumnType.StructOf;
import dev.forebay.model.table.Widening;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaMappingTest {
    private static final List<ColumnType> NUMBERS = List.of(
            Scalar.TINYINT,
            Scalar.SMALLINT,
            Scalar.INTEGER,
            Scalar.BIGINT,
            Scalar.FLOAT,
            Scalar.DOUBLE,
            new Decimal(5, 2),
            new Decimal(10, 0),
            new Decimal(19, 2),
            new Decimal(25, 2),
            new Decimal(38, 14),
            new Decimal(38, 28));

    static Stream<UnaryOperator<ColumnType>> shapes() {
        return Stream.of(
                type -> type,
                type -> new ListOf(new ListOf(type)),
                type -> new MapOf(Scalar.VARCHAR, type),
                type -> new StructOf(List.of(new Member("a", Scalar.VARCHAR), new Member("b", new ListOf(type)))));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void valuesWidenExactlyAndAreNullInANarrowerType(UnaryOperator<ColumnType> shape) {
        Random random = new Random(7);
        for (ColumnType one : NUMBERS) {
            for (ColumnType other : NUMBERS) {
                check(List.of(column(1, shape.apply(one))), List.of(column(1, shape.apply(other))), random);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("dev.forebay.model.batch.BatchBuilderTest#types")
    void columnsAreMatchedByIdAndMissingOnesAreNull(ColumnType type) {
        Random random = new Random(8);
        for (int round = 0; round < 10; round++) {
            check(
                    List.of(column(1, type), column(2, type), column(3, Scalar.VARCHAR)),
                    List.of(column(2, type), column(4, type), column(3, Scalar.VARCHAR)),
                    random);
        }
    }

    @Test
    void onlyAChangeThatMovesNoByteIsTheIdentity() {
        List<Column> from = List.of(column(1, new Decimal(5, 2)));
        assertThat(Stream.of(
                                new Column(1, "renamed", "renamed", new Decimal(5, 2), true),
                                column(1, new Decimal(9, 2)),
                                column(1, new Decimal(9, 3)),
                                column(1, new Decimal(4, 2)),
                                column(2, new Decimal(5, 2)))
                        .map(to -> new SchemaMapping(from, List.of(to)).isIdentity()))
                .containsExactly(true, true, false, false, false);
    }

    private static void check(List<Column> from, List<Column> to, Random random) {
        int rows = random.nextInt(5) == 0 ? 0 : random.nextInt(100);
        List<Column> source = Stream.concat(from.stream(), Stream.of(column(0, Scalar.BOOLEAN)))
                .toList();
        List<Column> target =
                Stream.concat(to.stream(), Stream.of(column(0, Scalar.BOOLEAN))).toList();
        try (BufferAllocator allocator = Allocators.root();
                VectorSchemaRoot block = new VectorSchemaRoot(source.stream()
                        .map(column -> RandomValues.vector(column.type(), rows, random, allocator))
                        .toList());
                VectorSchemaRoot mapped = VectorSchemaRoot.create(ArrowSchemas.of(target), allocator);
                ArrowBuf packed = new SchemaMapping(from, to).pack(ColumnView.of(block.getFieldVectors()), allocator)) {
            PackedRows.load(packed, Layout.of(mapped.getSchema()), mapped.getFieldVectors());
            for (int i = 0; i < target.size(); i++) {
                Column wanted = target.get(i);
                int place = source.stream().map(Column::id).toList().indexOf(wanted.id());
                boolean kept = place >= 0 && Widening.allows(source.get(place).type(), wanted.type());
                assertThat(mapped.getVector(i).getValueCount()).isEqualTo(rows);
                for (int row = 0; row < rows; row++) {
                    Object expected = kept
                            ? VectorValues.read(
                                    block.getVector(place), source.get(place).type(), row)
                            : null;
                    assertThat(VectorValues.read(mapped.getVector(i), wanted.type(), row))
                            .as("%s to %s", from, to)
                            .isEqualTo(expected == null ? null : Values.coerce(wanted.type(), expected));
                }
            }
        }
    }

    private static Column column(int id, ColumnType type) {
        return new Column(id, "c" + id, "c" + id, type, true);
    }
}
