package dev.forebay.cli.output;

import dev.forebay.model.batch.BatchStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The ways in which commands print rows. */
public enum Format {
    TABLE,
    CSV,
    JSONL;

    /** Prints whatever {@code batch} holds at each {@link RowPrinter#printBatch}. */
    public RowPrinter printer(VectorSchemaRoot batch, OutputStream out) throws IOException {
        return switch (this) {
            case TABLE -> new TablePrinter(batch, out);
            case CSV -> new CsvPrinter(batch, out);
            case JSONL -> new JsonLinesPrinter(batch, out);
        };
    }

    /** Prints a whole result, and nothing for one with no columns. */
    public void print(BatchStream result, OutputStream out) throws IOException {
        if (result.batch().getFieldVectors().isEmpty()) {
            return;
        }
        RowPrinter printer = printer(result.batch(), out);
        while (result.next()) {
            printer.printBatch();
        }
        printer.finish();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
