package dev.forebay.model.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;

class RecordKeysTest {
    @Test
    void keysAreSpelledAsStockSparkSpellsThem() {
        assertThat(spell(table(0, Scalar.BIGINT), Long.MIN_VALUE)).isEqualTo("-9223372036854775808");
        assertThat(spell(table(0, Scalar.BIGINT), Long.MAX_VALUE)).isEqualTo("9223372036854775807");
        assertThat(spell(table(0, Scalar.INTEGER, Scalar.INTEGER), 0, 10)).isEqualTo("c0:0,c1:10");
        assertThat(spell(table(0, Scalar.DATE, new ColumnType.Decimal(5, 2)), "2020-01-02", "1.5"))
                .isEqualTo("c0:2020-01-02,c1:1.50");
        assertThat(spell(table(0, Scalar.TIMESTAMP), "1970-01-01 00:00:01")).isEqualTo("1000000");
        assertThat(spell(table(0, Scalar.VARCHAR, Scalar.VARCHAR), "Leeds, UK", ""))
                .isEqualTo("c0:Leeds, UK,c1:__empty__");
    }

    @Test
    void partitionColumnsAreLeftOutAndSeveralOfThemMakeHudiNameTheField() {
        assertThat(spell(table(1, Scalar.INTEGER, Scalar.INTEGER), 7)).isEqualTo("7");
        assertThat(spell(table(2, Scalar.INTEGER, Scalar.INTEGER, Scalar.INTEGER), 7))
                .isEqualTo("c2:7");
        assertThat(spell(table(1, Scalar.INTEGER), 7)).isEqualTo("7");
    }

    @Test
    void distinctKeysNeverShareASpelling() {
        List<String> pieces =
                List.of("", "x", ",", ":", ",c1:", ",c1", "c1:", "__empty__", "__escaped__", "__escaped__78", "x,c1:x");
        TableDefinition pair = table(0, Scalar.VARCHAR, Scalar.VARCHAR);

        assertThat(pieces.stream().map(piece -> spell(table(0, Scalar.VARCHAR), piece)))
                .doesNotHaveDuplicates()
                .doesNotContain("");
        assertThat(pieces.stream().flatMap(first -> pieces.stream().map(second -> spell(pair, first, second))))
                .doesNotHaveDuplicates();
    }

    @Test
    void aDoubleHasOneSpellingOnEveryJava() {
        assertThat(spell(table(0, Scalar.DOUBLE), "2e23")).isEqualTo("2.0E23");
        assertThat(spell(table(0, Scalar.FLOAT), 1.5f)).isEqualTo("1.5");
        assertThat(spell(table(0, Scalar.DOUBLE), -0.0)).isEqualTo("0.0");
    }

    @Test
    void theHashIsThatOfTheListOfValues() {
        RecordKeys keys = new RecordKeys(table(0, Scalar.VARCHAR, Scalar.INTEGER));

        assertThat(keys.hash(List.of("größe 😀, b", -4)))
                .isEqualTo(List.of("größe 😀, b", "-4").hashCode());
        assertThat(keys.hash(List.of("", 1))).isEqualTo(List.of("", "1").hashCode());
    }

    /** Every column is in the key, and the first {@code partitions} of them partition the table. */
    private static TableDefinition table(int partitions, ColumnType... types) {
        List<String> names =
                IntStream.range(0, types.length).mapToObj(i -> "c" + i).toList();
        List<TableSpec.ColumnSpec> columns = IntStream.range(0, types.length)
                .mapToObj(i -> new TableSpec.ColumnSpec(names.get(i), types[i], false))
                .toList();
        return new TableSpec(TableName.of("t"), columns, names, names.subList(0, partitions), Map.of())
                .define(new TableId(1));
    }

    private static String spell(TableDefinition table, Object... values) {
        try (BufferAllocator allocator = Allocators.root();
                VectorSchemaRoot key = RecordKeys.oneRow(table.recordKeyColumns(), List.of(values), allocator);
                VarCharVector spelled = new VarCharVector("key", allocator)) {
            new RecordKeys(table).spell(ColumnView.of(key.getFieldVectors()), 1, spelled);
            return new String(spelled.get(0), UTF_8);
        }
    }
}
