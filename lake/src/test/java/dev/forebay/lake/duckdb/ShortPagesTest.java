package dev.forebay.lake.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShortPagesTest {
    @Test
    void aPaddedRunIsCutToTheValuesThatAreLeft() throws IOException {
        // 35 bytes of levels: a run of five ones, then a bit-packed run of 32 groups.
        byte[] page = new byte[50];
        System.arraycopy(new byte[] {35, 0, 0, 0, 10, 1, 65, 0b110}, 0, page, 0, 8);
        DataPageHeader header = new DataPageHeader(8, Encoding.PLAIN, Encoding.RLE, Encoding.RLE);

        PaddedRuns.Start start = new PaddedRuns(0, 1).trim(header, new ByteArrayInputStream(page));

        assertThat(start.bytes()).containsExactly(4, 0, 0, 0, 10, 1, 3, 0b110);
        assertThat(start.replacedBytes()).isEqualTo(39);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 9, 60, 248, 255, 256, 2048 + 60})
    void aMendedFileHasTheSameRows(int rows, @TempDir Path folder) throws IOException, SQLException {
        Path file = folder.resolve("rows.parquet");
        String query = """
                SELECT i, nullif(i % 3, 1) AS repeated, if(i % 5 = 4, NULL, repeat(md5(i::VARCHAR), 100)) AS wide,
                  NULL::INT AS nothing, if(i % 4 = 3, NULL, range(i % 3)) AS list, {'m': MAP {'k': [NULL, i]}} AS deep
                FROM range(""" + rows + ") r(i)";
        try (DuckDbSession session =
                new DuckDbSession((DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:"), outOfMemory -> {})) {
            session.execute("COPY (%s) TO %s (ROW_GROUP_SIZE 2048, WRITE_BLOOM_FILTER false)"
                    .formatted(query, SqlText.literal(file.toString())));
            byte[] padded = Files.readAllBytes(file);

            ShortPages.mend(file);

            String stored = "FROM " + SqlText.literal(file.toString());
            assertThat(session.number("SELECT count(*) " + stored)).isEqualTo(rows);
            assertThat(session.number("SELECT count(*) FROM (%s EXCEPT %s)".formatted(query, stored)))
                    .isZero();
            if (rows % 2048 == 60) {
                assertThat(Files.readAllBytes(file)).isNotEqualTo(padded);
            }
        }
    }
}
