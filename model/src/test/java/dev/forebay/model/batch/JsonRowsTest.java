package dev.forebay.model.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.VectorValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class JsonRowsTest {
    private final BufferAllocator allocator = Allocators.root();

    @AfterEach
    void nothingLeaked() {
        allocator.close();
    }

    @Test
    void valuesAreSpelledExactly() throws IOException {
        assertThat(json(new ColumnType.Decimal(38, 9), "-1e-9")).isEqualTo("-0.000000001");
        assertThat(json(Scalar.DOUBLE, Double.parseDouble("2e23"))).isEqualTo("2.0E23");
        assertThat(json(Scalar.FLOAT, 0.1f)).isEqualTo("0.1");
        assertThat(json(Scalar.DOUBLE, "-inf")).isEqualTo("\"-Infinity\"");
        assertThat(json(Scalar.BLOB, new byte[] {0, -1})).isEqualTo("\"AP8=\"");
        assertThat(json(Scalar.VARCHAR, "\"😀\n")).isEqualTo("\"\\\"😀\\n\"");
        assertThat(json(Scalar.TIMESTAMP, "2024-01-01")).isEqualTo("\"2024-01-01T00:00:00\"");
        assertThat(json(Scalar.JSON, "{ \"a\":\n [1.10, 1e400] }")).isEqualTo("{\"a\":[1.10,1e400]}");
        assertThat(json(
                        new ColumnType.MapOf(Scalar.DATE, new ColumnType.ListOf(Scalar.BOOLEAN)),
                        "{\"2024-01-02\":[1,null]}"))
                .isEqualTo("{\"2024-01-02\":[true,null]}");
    }

    @Test
    void whatOnlyAQueryCanGiveIsStillValidJson() throws IOException {
        try (VectorSchemaRoot batch = batch(Scalar.DATE, Scalar.TIMESTAMPTZ, Scalar.TIME, Scalar.JSON, Scalar.JSON)) {
            ((DateDayVector) batch.getVector(0)).setSafe(0, -Integer.MAX_VALUE);
            ((TimeStampVector) batch.getVector(1)).setSafe(0, Long.MAX_VALUE);
            ((TimeMicroVector) batch.getVector(2)).setSafe(0, Times.MICROS_PER_DAY);
            ((VarCharVector) batch.getVector(3)).setSafe(0, "[NaN]".getBytes(UTF_8));
            ((VarCharVector) batch.getVector(4)).setSafe(0, "[1,]".getBytes(UTF_8));
            assertThat(array(batch)).isEqualTo("[\"-infinity\",\"infinity\",\"24:00:00\",[\"NaN\"],\"[1,]\"]");
        }
    }

    @Test
    void aCellHasNoQuotesUnlessItIsNested() {
        ColumnType texts = new ColumnType.ListOf(Scalar.VARCHAR);
        try (VectorSchemaRoot batch = batch(Scalar.VARCHAR, texts, Scalar.INTEGER)) {
            VectorValues.write(batch.getVector(0), Scalar.VARCHAR, 0, "ü");
            VectorValues.write(batch.getVector(1), texts, 0, List.of("ü"));
            batch.setRowCount(1);
            JsonRows rows = new JsonRows(batch);
            assertThat(IntStream.range(0, 3).mapToObj(column -> rows.text(column, 0)))
                    .containsExactly("ü", "[\"ü\"]", null);
        }
    }

    private String json(ColumnType type, Object value) throws IOException {
        try (VectorSchemaRoot batch = batch(type)) {
            VectorValues.write(batch.getVector(0), type, 0, value);
            String array = array(batch);
            return array.substring(1, array.length() - 1);
        }
    }

    private VectorSchemaRoot batch(ColumnType... types) {
        return VectorSchemaRoot.create(
                new Schema(Stream.of(types)
                        .map(type -> ArrowSchemas.field("c", type))
                        .toList()),
                allocator);
    }

    private static String array(VectorSchemaRoot batch) throws IOException {
        batch.setRowCount(1);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonRows.generator(bytes)) {
            new JsonRows(batch).writeArray(json, 0);
        }
        return bytes.toString(UTF_8);
    }
}
