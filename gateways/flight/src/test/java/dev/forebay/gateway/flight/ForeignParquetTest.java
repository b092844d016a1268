package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.Row;
import dev.forebay.client.parquet.ParquetFile;
import dev.forebay.client.parquet.ParquetRows;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The split reader's decoder on files of the stock Java writer, whose pages and encodings differ from DuckDB's. */
class ForeignParquetTest {
    private static final int ROWS = 20_000;
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType("""
            message rows {
              required int32 few;
              optional boolean flag;
              optional group list (LIST) { repeated group list { optional binary element (STRING); } }
              optional binary many (STRING);
              optional int64 millis (TIMESTAMP(MILLIS,true));
            }""");
    private static final List<Column> COLUMNS = List.of(
            column("few", Scalar.INTEGER),
            column("flag", Scalar.BOOLEAN),
            column("list", new ColumnType.ListOf(Scalar.VARCHAR)),
            column("many", Scalar.VARCHAR));

    @ParameterizedTest
    @CsvSource({"PARQUET_1_0, GZIP, 4", "PARQUET_1_0, UNCOMPRESSED, 4", "PARQUET_2_0, ZSTD, 3", "PARQUET_2_0, SNAPPY, 3"
    })
    void whatItAcceptsItDecodes(WriterVersion version, CompressionCodecName codec, int decodable, @TempDir Path folder)
            throws IOException {
        byte[] bytes = write(folder.resolve("rows.parquet"), version, codec);
        ParquetFile file = new ParquetFile(
                "rows",
                (position, target, length) -> System.arraycopy(bytes, (int) position, target, 0, length),
                bytes.length);
        // Once its dictionary is full, the second version falls back to an encoding of deltas.
        List<Column> columns =
                COLUMNS.stream().filter(column -> file.decodes(List.of(column))).toList();
        assertThat(columns).isEqualTo(COLUMNS.subList(0, decodable));
        assertThat(List.of(
                        column("millis", Scalar.TIMESTAMPTZ),
                        column("few", Scalar.BIGINT),
                        column("none", Scalar.INTEGER)))
                .noneMatch(column -> file.decodes(List.of(column)));

        int index = 0;
        try (BufferAllocator allocator = Allocators.root();
                ParquetRows rows = file.rows(columns, 0, ROWS, ranges -> true, allocator)) {
            while (rows.next()) {
                for (Row row : Row.listOf(rows.batch())) {
                    assertThat(row.values()).isEqualTo(valuesOf(index++).subList(0, decodable));
                }
            }
        }
        assertThat(index).isEqualTo(ROWS);
    }

    private static List<Object> valuesOf(int row) {
        List<String> list = IntStream.range(0, row % 4)
                .mapToObj(nth -> (row + nth) % 5 == 0 ? null : "e" + nth)
                .toList();
        return Arrays.asList(
                row / 100 % 7,
                row % 9 == 0 ? null : row % 200 < 150,
                row % 7 == 0 ? null : list,
                row < 1000 ? "same" : "text " + row);
    }

    private static byte[] write(Path path, WriterVersion version, CompressionCodecName codec) throws IOException {
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(path))
                .withType(SCHEMA)
                .withWriterVersion(version)
                .withCompressionCodec(codec)
                .withPageRowCountLimit(777)
                .withDictionaryPageSize(2000)
                .withRowGroupSize(200_000L)
                .build()) {
            for (int row = 0; row < ROWS; row++) {
                writer.write(groupOf(valuesOf(row)));
            }
        }
        return Files.readAllBytes(path);
    }

    private static Group groupOf(List<Object> values) {
        Group group =
                new SimpleGroup(SCHEMA).append("few", (Integer) values.get(0)).append("many", (String) values.get(3));
        if (values.get(1) instanceof Boolean flag) {
            group.add("flag", flag);
        }
        if (values.get(2) instanceof List<?> elements) {
            Group list = group.addGroup("list");
            for (Object element : elements) {
                Group slot = list.addGroup("list");
                if (element instanceof String text) {
                    slot.add("element", text);
                }
            }
        }
        return group;
    }

    private static Column column(String name, ColumnType type) {
        return new Column(1, name, name, type, true);
    }
}
