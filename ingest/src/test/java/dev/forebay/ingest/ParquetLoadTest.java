package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetLoadTest extends Loading {
    @TempDir
    Path folder;

    @Test
    void everyTypeIsInferredAndLoaded() throws Exception {
        RowFile file = RowFile.of(parquet("""
                SELECT 255::UTINYINT a, 18446744073709551615::UBIGINT b, 1.50::DECIMAL(4,2) c, 0.1::FLOAT d,
                  '2024-01-02 03:04:05.678'::TIMESTAMP_MS e, '2024-01-02 03:04:05+00'::TIMESTAMPTZ f,
                  '123e4567-e89b-12d3-a456-426614174000'::UUID g, '{"a":1}'::JSON h, 'x'::BLOB i,
                  [{'k': 1, 'v': ['é']}, NULL] j, MAP {1: DATE '2024-01-02'} k, TIME '01:02:03' l, 'delete' _op
                """), scratch);
        List<TableSpec.ColumnSpec> columns = file.inferColumns(allocator);
        assertThat(columns.stream().map(TableSpec.ColumnSpec::type).toList())
                .hasToString("[SMALLINT, DECIMAL(20,0), DECIMAL(4,2), FLOAT, TIMESTAMP, TIMESTAMPTZ, UUID, JSON, BLOB,"
                        + " STRUCT(\"k\" INTEGER, \"v\" VARCHAR[])[], MAP(INTEGER, DATE), TIME]");
        assertThat(load(table(Map.of(), columns), file)).containsExactly("""
                [255,18446744073709551615,1.50,0.1,"2024-01-02T03:04:05.678","2024-01-02T03:04:05Z",\
                "123e4567-e89b-12d3-a456-426614174000",{"a":1},"eA==",[{"k":1,"v":["é"]},null],\
                {"1":"2024-01-02"},"01:02:03",true]""");
    }

    @Test
    void rowsKeepTheirOrderFromAGzippedStream() throws Exception {
        byte[] bytes = gzip(Files.readAllBytes(parquet("SELECT range id FROM range(300000)")));
        assertThat(load(table("id INTEGER"), file(bytes)))
                .isEqualTo(IntStream.range(0, 300_000)
                        .mapToObj(id -> "[" + id + ",false]")
                        .toList());
    }

    @Test
    void largeBatchesAreCut() throws Exception {
        Path path =
                parquet("SELECT range id, [repeat('x', 10000)] texts, MAP {range % 3: {'a': 1}} m FROM range(4000)");
        try (RowFile file = RowFile.of(path, scratch);
                BatchStream batches = file.read(table(Map.of(), file.inferColumns(allocator)), allocator)) {
            int next = 0;
            while (batches.next()) {
                assertThat(batches.batch().getVector(1).getBufferSize()).isLessThan(8 << 20);
                for (String row : rows(batches.batch())) {
                    assertThat(row)
                            .startsWith("[" + next + ",[\"xx")
                            .endsWith("{\"" + next++ % 3 + "\":{\"a\":1}},false]");
                }
            }
            assertThat(next).isEqualTo(4000);
            assertThat(file.progress()).hasValue(1);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"it's.parquet", "*.parquet", "[o]ther.parquet", "a\\b ?", "id=5/x.csv", "x.parquet.gz", "[a]/b"})
    void aFileNameIsOnlyAName(String name) throws Exception {
        Path path = folder.resolve(name);
        Files.createDirectories(path.getParent());
        Files.move(parquet("SELECT 1 id"), path);
        parquet("SELECT 2 id");
        assertThat(load(table("id INTEGER"), RowFile.of(path, scratch))).containsExactly("[1,false]");
        assertThat(load(table("id INTEGER"), RowFile.of(Files.newInputStream(path), name, folder.resolve("s[1]*'"))))
                .containsExactly("[1,false]");
    }

    @Test
    void valuesThatDoNotFitAreNamed() throws Exception {
        assertRefused(table("id SMALLINT"), RowFile.of(parquet("SELECT range id FROM range(40000)"), scratch))
                .hasMessageContaining("Table t, row 32769, column 'id': '32768' does not fit SMALLINT");
        assertRefused(
                        table("v TIMESTAMP"),
                        RowFile.of(parquet("SELECT '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS v"), scratch))
                .hasMessageContaining("finer than a microsecond");
        assertRefused(table("v DATE"), RowFile.of(parquet("SELECT 'infinity'::DATE v"), scratch))
                .hasMessageContaining("0001 to 9999");
        assertRefused(table("v VARCHAR"), RowFile.of(parquet("SELECT INTERVAL 1 DAY v"), scratch))
                .hasMessageContaining("Column 'v' has the Arrow type Interval");
    }

    @Test
    void damagedFilesAreRefused() throws Exception {
        byte[] bytes = Files.readAllBytes(parquet("SELECT range id FROM range(300000)"));
        TableDefinition table = table("id BIGINT");
        assertRefused(table, file(Arrays.copyOf(bytes, 1000))).hasMessageContaining("Cannot read input as Parquet");
        assertRefused(table, file("id\n1").as(FileFormat.PARQUET)).hasMessageContaining("as Parquet");
        Arrays.fill(bytes, bytes.length / 2, bytes.length - 2000, (byte) -1);
        assertRefused(table, file(bytes)).hasMessageContaining("Cannot read input");
    }

    @Test
    void aMissingFileIsNamed() {
        assertThatThrownBy(() -> RowFile.of(folder.resolve("none.csv"), scratch))
                .hasMessageContaining("none.csv: there is no such file");
    }

    private Path parquet(String query) throws SQLException {
        Path path = folder.resolve("other.parquet");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (" + query + ") TO '" + path + "'");
        }
        return path;
    }
}
