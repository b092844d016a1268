package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InferenceTest extends Loading {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 -2 NULL                                  | BIGINT
            1 007                                      | VARCHAR
            1 +4420                                    | VARCHAR
            1 9223372036854775808                      | DECIMAL(38,0)
            1 111111111122222222223333333333444444444  | VARCHAR
            1 2.5 1e3 NaN inf 0.30000000000000004      | DOUBLE
            9007199254740993 0.5                       | DECIMAL(38,1)
            0.12345678901234567891                     | DECIMAL(38,20)
            1e400                                      | VARCHAR
            TRUE false                                 | BOOLEAN
            1 true                                     | VARCHAR
            2024-01-01                                 | DATE
            2024-01-01 2024-02-30                      | VARCHAR
            2024-01-01 2024-01-01T10:00:00.5           | TIMESTAMP
            2024-01-01T10:00Z 2024-01-01T10:00+02      | TIMESTAMPTZ
            2024-01-01T10:00Z 2024-01-01T10:00         | VARCHAR
            2024-01-01T10:00:00.123456789              | VARCHAR
            10:00:00                                   | TIME
            NA                                         | VARCHAR
            """)
    void aColumnOfCsvGetsATypeThatLosesNothing(String cells, String type) {
        assertThat(infer("v\n" + cells.replace(' ', '\n'))).isEqualTo("v " + type);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "1" "2"                   | VARCHAR
            1 "a"                     | VARCHAR
            null                      | VARCHAR
            "2024-01-01" null         | DATE
            [1] [] [2.5,null]         | DOUBLE[]
            {"a":1} {"b":[true]}      | STRUCT("a" BIGINT, "b" BOOLEAN[])
            {"a":1} {"A":1}           | JSON
            {}                        | JSON
            1 [1]                     | JSON
            [1,{"a":1}]               | JSON[]
            """)
    void aFieldOfJsonGetsATypeThatLosesNothing(String values, String type) {
        assertThat(infer("{\"v\":" + values.replace(" ", "}{\"v\":") + "}")).isEqualTo("v " + type);
    }

    @Test
    void theLastRowCounts() {
        assertThat(infer("a,b\n" + "1,1\n".repeat(100_000) + "1.5,x\n")).isEqualTo("a DOUBLE, b VARCHAR");
    }

    @Test
    void aFileThatIsReadInPartsGetsTheTypesOfAllItsRows() {
        String rows = ("1;1.234;yes;1;" + "x".repeat(1000) + "\n").repeat(9000);
        try (RowFile file = file("Title\r\na;b;c;d;e\r\n" + rows + "0.5;1.234.567;no;n/a?;x\n9001 rows\n")) {
            assertThat(file.inferColumns(allocator).stream()
                            .map(TableSpec.ColumnSpec::type)
                            .toList())
                    .hasToString("[DOUBLE, BIGINT, BOOLEAN, VARCHAR, VARCHAR]");
            assertThat(file.notes()).contains("Column 'd' is VARCHAR, since line 9003 holds 'n/a?'");
        }
    }

    @Test
    void linesInsideQuotesAreNoRowsWhereverAPartBegins() {
        assertThat(infer("a,b\n1,\"" + ("x," + "y".repeat(1000) + "\n").repeat(9000) + "x,y\"\n"))
                .isEqualTo("a BIGINT, b VARCHAR");
    }

    @Test
    void deepAndWideObjectsStayJson() {
        assertThat(infer("{\"v\":" + "[".repeat(20) + "]".repeat(20) + "}")).isEqualTo("v JSON" + "[]".repeat(16));
        assertThat(infer(IntStream.range(0, 300)
                        .mapToObj(i -> "{\"v\":{\"k" + i + "\":1}}")
                        .collect(Collectors.joining())))
                .isEqualTo("v JSON");
    }

    @Test
    void changeColumnsAreLeftOutOnlyOfChanges() {
        assertThat(infer("id,_shard,_offset,_op,_commit,_time\n1,0,0,upsert,1,2024-01-01"))
                .isEqualTo("id BIGINT");
        assertThat(infer("{\"id\":1,\"_op\":\"delete\",\"_time\":5}{\"_position\":\"p1:1\"}"))
                .isEqualTo("id BIGINT, _time BIGINT");
        assertThat(infer("id,_op\n1,add")).isEqualTo("id BIGINT, _op VARCHAR");
    }

    @Test
    void aFileWithNoClearColumnsIsRefused() {
        assertThatThrownBy(() -> infer("")).hasMessageContaining("names no columns");
        assertThatThrownBy(() -> infer("a,1\nb,2")).hasMessageContaining("line 1: '1' looks like a value");
        assertThat(infer("a,2024\nb,2")).isEqualTo("a VARCHAR, 2024 BIGINT");
        assertThatThrownBy(() -> infer("Who;;What\na;b;c\n1;2;3")).hasMessageContaining("line 2: cell 2 holds 'b'");
        assertThatThrownBy(() -> infer("a,A\n1,2")).hasMessageContaining("names 'A' twice");
        assertThatThrownBy(() -> infer("a,b\n1,2\n3,4,5\n6,7")).hasMessageContaining("line 3: cell 3");
    }

    /** Also checks that the file loads into the columns. */
    private String infer(String text) {
        try (RowFile file = file(text)) {
            List<TableSpec.ColumnSpec> columns = file.inferColumns(allocator);
            assertThat(load(table(Map.of(), columns), file)).isNotEmpty();
            return columns.stream()
                    .map(column -> column.name() + " " + column.type())
                    .collect(Collectors.joining(", "));
        }
    }
}
