package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.TableDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetFolderTest extends Loading {
    @TempDir
    Path root;

    @Test
    void pathsGiveColumnsAndFilesMayDiffer() throws Exception {
        write("day=2025-01-31/n=7/city=S%C3%A3o%2FP+1%25/part-0.parquet", "SELECT 1::INT id, {'a': 1} s");
        write(
                "day=2025-02-01/n=__HIVE_DEFAULT_PARTITION__/city=007/000000_0",
                "SELECT 'x' note, 2::BIGINT ID, {'b': true} s");
        write("_temporary/day=x/part-1.parquet", "SELECT 3 id");
        Files.writeString(root.resolve("_SUCCESS"), "");
        Files.writeString(root.resolve("day=2025-01-31/.part-0.parquet.crc"), "crc");
        Files.writeString(root.resolve("day=2025-01-31_$folder$"), "");

        ParquetFolder folder = new ParquetFolder(root, scratch);
        TableDefinition table = table(Map.of(), folder.inferColumns(allocator));

        assertThat(table.columns().stream().map(column -> column.name() + " " + column.type()))
                .containsExactly(
                        "id BIGINT",
                        "s STRUCT(\"a\" INTEGER, \"b\" BOOLEAN)",
                        "note VARCHAR",
                        "day DATE",
                        "n BIGINT",
                        "city VARCHAR");
        assertThat(load(table, folder))
                .containsExactly(
                        "[1,{\"a\":1,\"b\":null},null,\"2025-01-31\",7,\"São/P+1%\",false]",
                        "[2,{\"a\":null,\"b\":true},\"x\",\"2025-02-01\",null,\"007\",false]");
    }

    @Test
    void onePartitionLoadsAloneAndItsPathWinsInEveryRow() throws Exception {
        write("at=2025-01-31 10%3A00%3A00/c=long enough to grow/a.parquet", "SELECT 'own' c FROM range(40000)");
        ParquetFolder folder = new ParquetFolder(root.resolve("at=2025-01-31 10%3A00%3A00"), scratch);
        assertThat(load(table("at TIMESTAMP", "c VARCHAR"), folder))
                .hasSize(40_000)
                .containsOnly("[\"2025-01-31T10:00:00\",\"long enough to grow\",false]");
        assertThatThrownBy(() -> load(table("at DATE", "c VARCHAR"), folder))
                .hasMessageContaining("the path, column 'at': '2025-01-31 10:00:00' does not fit DATE");
        assertThatThrownBy(() -> load(table("c VARCHAR"), folder)).hasMessageContaining("there is no column 'at'");
    }

    @Test
    void typesThatNoneHoldsAreRefusedWithBothFiles() throws Exception {
        write("a.parquet", "SELECT 1::BIGINT v");
        write("b.parquet", "SELECT 1::DOUBLE v");
        assertThatThrownBy(() -> new ParquetFolder(root, scratch).inferColumns(allocator))
                .hasMessageContainingAll("b.parquet: its column 'v' is DOUBLE", "a.parquet it is BIGINT");
    }

    @Test
    void aFolderOfAnythingElseIsRefused() throws Exception {
        assertThatThrownBy(() -> new ParquetFolder(root, scratch)).hasMessageContaining("holds no Parquet file");
        Files.writeString(root.resolve("rows.csv"), "a\n1\n");
        assertThatThrownBy(() -> new ParquetFolder(root, scratch)).hasMessageContaining("rows.csv: it is not Parquet");
        Files.createDirectory(root.resolve("_delta_log"));
        assertThatThrownBy(() -> new ParquetFolder(root, scratch)).hasMessageContaining("Delta or Iceberg");
        Files.createDirectory(root.resolve(".hoodie"));
        assertThatThrownBy(() -> new ParquetFolder(root, scratch)).hasMessageContaining("CALL adopt");
    }

    private List<String> load(TableDefinition table, ParquetFolder folder) {
        return folder.files().stream()
                .flatMap(file -> load(table, folder.open(file)).stream())
                .toList();
    }

    private void write(String name, String query) throws Exception {
        Path path = root.resolve(name);
        Files.createDirectories(path.getParent());
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (" + query + ") TO '" + path + "' (FORMAT parquet)");
        }
    }
}
