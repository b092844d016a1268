package dev.forebay.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FormatTest {
    private final BufferAllocator allocator = Allocators.root();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final VectorSchemaRoot batch = VectorSchemaRoot.create(
            new Schema(List.of(
                    ArrowSchemas.field("name", ColumnType.Scalar.VARCHAR),
                    ArrowSchemas.field("n", ColumnType.Scalar.INTEGER))),
            allocator);

    @AfterEach
    void nothingLeaked() {
        batch.close();
        allocator.close();
    }

    @Test
    void aTableAlignsWideAndCombiningCharacters() throws IOException {
        assertThat(print(Format.TABLE, "水位計", "e\u0301", null)).isEqualTo("""
                 name   │   n
                ────────┼─────
                 水位計 │   1
                 e\u0301      │  10
                 NULL   │ 100
                (3 rows)
                """);
    }

    @Test
    void aTableShowsEachLineOfAValueAndDisarmsControlCharacters() throws IOException {
        assertThat(print(Format.TABLE, "a\tb\r\n\u001b[2J")).isEqualTo("""
                 name      │ n
                ───────────┼───
                 a\\tb\\r    │ 1
                 \\u001b[2J │
                (1 row)
                """);
    }

    @Test
    void aTableNeverCutsAValue() throws IOException {
        assertThat(print(Format.TABLE, "x".repeat(500), "y"))
                .contains("x".repeat(500))
                .contains(" y" + " ".repeat(80) + "│ 10\n");
    }

    @Test
    void aTableStartsToPrintBeforeTheResultEnds() throws IOException {
        fill("row");
        RowPrinter printer = Format.TABLE.printer(batch, out);
        for (int i = 0; i < TablePrinter.PAGE_ROWS; i++) {
            printer.printBatch();
        }
        assertThat(out.toString(UTF_8).lines()).hasSizeGreaterThan(TablePrinter.PAGE_ROWS);
    }

    @Test
    void anEmptyResultStillNamesItsColumns() throws IOException {
        assertThat(print(Format.TABLE)).isEqualTo(" name │ n\n──────┼───\n(0 rows)\n");
        assertThat(print(Format.CSV)).isEqualTo("name,n\n");
        assertThat(print(Format.JSONL)).isEmpty();
    }

    @Test
    void csvKeepsNullAndEmptyTextApart() throws IOException {
        assertThat(print(Format.CSV, null, "", "a,\"b\"\nc", " d"))
                .isEqualTo("name,n\n,1\n\"\",10\n\"a,\"\"b\"\"\nc\",100\n\" d\",1000\n");
    }

    @Test
    void jsonLinesHasOneObjectARow() throws IOException {
        assertThat(print(Format.JSONL, "ü\n", null))
                .isEqualTo("{\"name\":\"ü\\n\",\"n\":1}\n{\"name\":null,\"n\":10}\n");
    }

    private String print(Format format, String... names) throws IOException {
        out.reset();
        fill(names);
        RowPrinter printer = format.printer(batch, out);
        printer.printBatch();
        printer.finish();
        return out.toString(UTF_8);
    }

    private void fill(String... names) {
        for (int row = 0; row < names.length; row++) {
            VectorValues.write(batch.getVector(0), ColumnType.Scalar.VARCHAR, row, names[row]);
            VectorValues.write(batch.getVector(1), ColumnType.Scalar.INTEGER, row, (int) Math.pow(10, row));
        }
        batch.setRowCount(names.length);
    }
}
