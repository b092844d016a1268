package dev.forebay.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.batch.JsonRows;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/** One JSON object a line. */
final class JsonLinesPrinter implements RowPrinter {
    private final VectorSchemaRoot batch;
    private final JsonRows rows;
    private final JsonGenerator out;

    JsonLinesPrinter(VectorSchemaRoot batch, OutputStream out) throws IOException {
        this.batch = batch;
        this.rows = new JsonRows(batch);
        this.out = JsonRows.generator(out);
    }

    @Override
    public void printBatch() throws IOException {
        for (int row = 0; row < batch.getRowCount(); row++) {
            rows.writeLine(out, row);
        }
        flush(); // If the next batch fails, the output ends with a whole line.
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }
}
