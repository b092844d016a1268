package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.VectorValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.duckdb.DuckDBResultSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArrowLoadTest extends Loading {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "threads = 1",
                "arrow_large_buffer_size = true",
                "arrow_output_version = '1.4'; SET produce_arrow_string_view = true"
            })
    void foreignTypesAreConvertedExactly(String setting) throws Exception {
        TableDefinition table = table(
                "absent DATE",
                "n BIGINT",
                "kind VARCHAR",
                "t TIMESTAMPTZ",
                "d DECIMAL(9,3)",
                "pair DOUBLE[]",
                "id UUID",
                "texts VARCHAR[]");
        String query = """
                SELECT ['a text too long to be inlined'] texts, [1, 2]::INT[2] pair, 4294967295::UINTEGER "N", 'b'::ENUM('a', 'b') kind,
                  '1969-12-31 23:59:59'::TIMESTAMP_S t, 1.5 d, 'ABCDEF00-0000-0000-0000-000000000000' id
                """;
        assertThat(conform(table, setting, query)).containsExactly("""
                [null,4294967295,"b","1969-12-31T23:59:59Z",1.500,[1.0,2.0],"abcdef00-0000-0000-0000-000000000000",\
                ["a text too long to be inlined"],false]""");
    }

    @Test
    void structFieldsMatchByName() throws Exception {
        ColumnType place = new ColumnType.StructOf(List.of(
                new ColumnType.Member("a", ColumnType.Scalar.INTEGER),
                new ColumnType.Member("b", ColumnType.Scalar.INTEGER)));
        TableDefinition table = table(Map.of(), List.of(new TableSpec.ColumnSpec("s", place, true)));
        assertThat(conform(table, "threads = 1", "SELECT {'B': 1, 'a': 2} s, NULL::BOOLEAN _op"))
                .containsExactly("[{\"a\":2,\"b\":1},false]");
        assertThatThrownBy(() -> conform(table, "threads = 1", "SELECT {'c': 1} s"))
                .hasMessageContaining("row 1, column 's'")
                .hasMessageContaining("field 'c' is unknown");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v BIGINT       | 18446744073709551615::UBIGINT v  | '18446744073709551615' does not fit BIGINT
            v INTEGER      | 1.5::DOUBLE v                    | not a whole number
            v DECIMAL(4,1) | 1.25 v                           | after the point
            v JSON         | '{' v                            | not valid JSON
            v VARCHAR      | '\\xFF'::BLOB v                  | not UTF-8
            v TIME         | TIME '24:00:00' v                | out of range
            v INTEGER      | [1] v                            | does not fit INTEGER
            v INTEGER      | 1 w                              | there is no column 'w'
            v INTEGER      | 'drop' _op                       | 'drop' is not an operation
            """)
    void whatDoesNotFitIsRefused(String column, String select, String message) {
        assertThatThrownBy(() -> conform(table(column), "threads = 1", "SELECT " + select))
                .isInstanceOf(ForebayException.class)
                .hasMessageContaining(message);
    }

    @Test
    void matchingColumnsAreSharedAndStayTheCallers() {
        TableDefinition table = table("id BIGINT", "tags VARCHAR[]");
        try (VectorSchemaRoot source = batch(table, 1L, List.of("é"));
                Conformer conformer = new Conformer(table, allocator)) {
            VectorSchemaRoot conformed = conformer.conform(source);
            for (int i = 0; i < 2; i++) {
                assertThat(conformed.getVector(i).getFieldBuffers().get(1).memoryAddress())
                        .isEqualTo(source.getVector(i).getFieldBuffers().get(1).memoryAddress());
            }
            assertThat(rows(conformed)).containsExactly("[1,[\"é\"],false]");
            assertThat(rows(source)).containsExactly("[1,[\"é\"]]");
        }
    }

    @Test
    void matchingColumnsAreStillChecked() {
        TableDefinition table = table("name VARCHAR", "price DECIMAL(3,0)");
        try (VectorSchemaRoot source = batch(table, "ab", 1);
                Conformer conformer = new Conformer(table, allocator)) {
            ((DecimalVector) source.getVector(1)).set(0, 1000L);
            assertThatThrownBy(() -> conformer.conform(source))
                    .hasMessageContaining("'1000' does not fit DECIMAL(3,0)");
            source.getVector(0).getDataBuffer().setByte(1, 0xC3);
            assertThatThrownBy(() -> conformer.conform(source)).hasMessageContaining("is not UTF-8");
            source.getVector(0).getOffsetBuffer().setInt(4, Integer.MAX_VALUE);
            assertThatThrownBy(() -> conformer.conform(source)).hasMessageContaining("buffers of 'name'");
        }
    }

    @Test
    void aBatchThatStandsForTooMuchMemoryIsRefused() {
        try (VectorSchemaRoot noColumns = new VectorSchemaRoot(List.of(), List.of(), 1_000_000_000);
                Conformer conformer = new Conformer(table("id BIGINT"), allocator)) {
            assertThatThrownBy(() -> conformer.conform(noColumns)).hasMessageContaining("at most 512 MiB");
        }
    }

    @ParameterizedTest
    @CsvSource({"true,NO_COMPRESSION", "false,NO_COMPRESSION", "true,LZ4_FRAME", "false,ZSTD"})
    void filesAndStreamsLoadWholeOrNotAtAll(boolean asFile, CompressionUtil.CodecType codec) throws IOException {
        TableDefinition table = table("id BIGINT", "doc JSON");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        WritableByteChannel channel = Channels.newChannel(out);
        try (VectorSchemaRoot source = batch(table, 1, "[2]");
                ArrowWriter writer = asFile
                        ? new ArrowFileWriter(
                                source,
                                null,
                                channel,
                                Map.of(),
                                IpcOption.DEFAULT,
                                CompressionCodec.Factory.INSTANCE,
                                codec)
                        : new ArrowStreamWriter(
                                source, null, channel, IpcOption.DEFAULT, CompressionCodec.Factory.INSTANCE, codec)) {
            writer.writeBatch();
            writer.writeBatch();
        }
        RowFile file = file(gzip(out.toByteArray()));
        assertThat(table(Map.of(), file.inferColumns(allocator))).isEqualTo(table);
        assertThat(load(table, file)).containsExactly("[1,[2],false]", "[1,[2],false]");
        for (int cut : new int[] {3, 20, out.size() - 20}) {
            assertRefused(table, file(Arrays.copyOf(out.toByteArray(), out.size() - cut)))
                    .hasMessageContaining("damaged or cut short");
        }
        assertRefused(table, file("id,doc\n1,2").as(FileFormat.ARROW)).hasMessageContaining("damaged");
    }

    private VectorSchemaRoot batch(TableDefinition table, Object... row) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(ArrowSchemas.of(table.columns()), allocator);
        for (int i = 0; i < row.length; i++) {
            VectorValues.write(batch.getVector(i), table.columns().get(i).type(), 0, row[i]);
        }
        batch.setRowCount(1);
        return batch;
    }

    private List<String> conform(TableDefinition table, String setting, String query) throws SQLException, IOException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("SET " + setting);
            try (ArrowReader reader = (ArrowReader) statement
                            .executeQuery(query)
                            .unwrap(DuckDBResultSet.class)
                            .arrowExportStream(allocator, 100);
                    Conformer conformer = new Conformer(table, allocator)) {
                reader.loadNextBatch();
                return rows(conformer.conform(reader.getVectorSchemaRoot(), reader));
            }
        }
    }
}
