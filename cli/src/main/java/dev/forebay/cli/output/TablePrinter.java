package dev.forebay.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.cli.terminal.DisplayText;
import dev.forebay.model.batch.JsonRows;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Aligned columns for people. It measures a page of rows at a time, so a column may widen further down. A value is
 * never cut: one that is too long for its column pushes the rest of its line to the right.
 */
final class TablePrinter implements RowPrinter {
    static final int PAGE_ROWS = 1000;
    private static final int PAGE_CHARACTERS = 1 << 20;
    private static final int WIDEST_COLUMN = 80;

    private final VectorSchemaRoot batch;
    private final JsonRows values;
    private final Writer out;
    private final int[] widths;
    private final boolean[] rightAligned;
    private final List<String[]> page = new ArrayList<>();
    private int headerLines;
    private long pageCharacters;
    private long rows;

    TablePrinter(VectorSchemaRoot batch, OutputStream out) {
        this.batch = batch;
        this.values = new JsonRows(batch);
        this.out = new OutputStreamWriter(out, UTF_8);
        List<Field> fields = batch.getSchema().getFields();
        widths = new int[fields.size()];
        rightAligned = new boolean[fields.size()];
        for (int column = 0; column < widths.length; column++) {
            ArrowType type = fields.get(column).getType();
            rightAligned[column] = type instanceof ArrowType.Int
                    || type instanceof ArrowType.FloatingPoint
                    || type instanceof ArrowType.Decimal;
        }
        addRow(column -> fields.get(column).getName());
        headerLines = page.size();
    }

    @Override
    public void printBatch() throws IOException {
        for (int i = 0; i < batch.getRowCount(); i++) {
            int row = i;
            addRow(column -> Objects.requireNonNullElse(values.text(column, row), "NULL"));
            rows++;
            if (page.size() >= PAGE_ROWS || pageCharacters >= PAGE_CHARACTERS) {
                flush();
            }
        }
    }

    @Override
    public void flush() throws IOException {
        for (String[] line : page) {
            printLine(line);
            if (headerLines > 0 && --headerLines == 0) {
                out.write(Arrays.stream(widths).mapToObj("─"::repeat).collect(Collectors.joining("─┼─", "─", "─\n")));
            }
        }
        page.clear();
        pageCharacters = 0;
        out.flush();
    }

    @Override
    public void finish() throws IOException {
        flush();
        out.write(String.format(Locale.ROOT, "(%,d %s)\n", rows, rows == 1 ? "row" : "rows"));
        out.flush();
    }

    /** A row takes as many lines as its tallest value. */
    private void addRow(IntFunction<String> cells) {
        int firstLine = page.size();
        for (int column = 0; column < widths.length; column++) {
            String[] parts = DisplayText.harmless(cells.apply(column)).split("\n", -1);
            for (int i = 0; i < parts.length; i++) {
                if (firstLine + i == page.size()) {
                    page.add(Collections.nCopies(widths.length, "").toArray(String[]::new));
                }
                page.get(firstLine + i)[column] = parts[i];
                widths[column] = Math.max(widths[column], Math.min(WIDEST_COLUMN, DisplayText.width(parts[i])));
                pageCharacters += parts[i].length();
            }
        }
    }

    private void printLine(String[] cells) throws IOException {
        StringJoiner line = new StringJoiner(" │ ", " ", "");
        for (int column = 0; column < cells.length; column++) {
            String padding = " ".repeat(Math.max(0, widths[column] - DisplayText.width(cells[column])));
            line.add(rightAligned[column] ? padding + cells[column] : cells[column] + padding);
        }
        out.write(line.toString().stripTrailing());
        out.write('\n');
    }
}
