package dev.forebay.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.batch.JsonRows;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** CSV with a header. NULL is an empty field and empty text is {@code ""}, so that both can be loaded again. */
final class CsvPrinter implements RowPrinter {
    private final VectorSchemaRoot batch;
    private final List<Field> fields;
    private final JsonRows values;
    private final Writer out;

    CsvPrinter(VectorSchemaRoot batch, OutputStream out) throws IOException {
        this.batch = batch;
        this.fields = batch.getSchema().getFields();
        this.values = new JsonRows(batch);
        this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        printLine(column -> fields.get(column).getName());
    }

    @Override
    public void printBatch() throws IOException {
        for (int i = 0; i < batch.getRowCount(); i++) {
            int row = i;
            printLine(column -> values.text(column, row));
        }
        flush(); // If the next batch fails, the output ends with a whole line.
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    private void printLine(Cells cells) throws IOException {
        for (int column = 0; column < fields.size(); column++) {
            if (column > 0) {
                out.write(',');
            }
            String text = cells.text(column);
            if (text != null) {
                out.write(needsQuotes(text) ? '"' + text.replace("\"", "\"\"") + '"' : text);
            }
        }
        out.write('\n');
    }

    private static boolean needsQuotes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (",\"\r\n".indexOf(text.charAt(i)) >= 0) {
                return true;
            }
        }
        return text.isEmpty() || text.strip().length() != text.length();
    }

    private interface Cells {
        @Nullable
        String text(int column);
    }
}
