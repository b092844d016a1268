package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.JsonValues;
import dev.forebay.model.value.KeyText;
import dev.forebay.model.value.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Makes one batch of messages that are each a row as a JSON object, or a key to delete. After a refusal, close it. */
public final class JsonMessages implements AutoCloseable {
    /** A NULL takes no text but does take a cell, so short messages for a wide table would swell without a limit. */
    private static final long MAX_CELLS = 4 << 20;

    private static final byte[] MARK = "\uFEFF".getBytes(UTF_8);

    private final TableDefinition table;
    private final RowCells cells;
    private final JsonFields fields;
    private int rows;

    /** @param count how many messages will be added */
    public JsonMessages(TableDefinition table, int count, BufferAllocator allocator) {
        if ((long) count * table.columns().size() > MAX_CELLS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A batch for table %s may have %d rows, not %d"
                            .formatted(table.name(), MAX_CELLS / table.columns().size(), count));
        }
        this.table = table;
        fields = new JsonFields(table, this::place);
        cells = new RowCells(table, count, allocator);
        try {
            cells.root().allocateNew();
        } catch (RuntimeException | Error failure) {
            cells.close();
            throw failure;
        }
    }

    /** It may begin with a byte order mark, as the first line of a file from Windows does. */
    public void addRow(byte[] json, int start, int length) {
        boolean isMarked =
                length >= MARK.length && Arrays.equals(json, start, start + MARK.length, MARK, 0, MARK.length);
        int skipped = isMarked ? MARK.length : 0;
        addUnmarked(json, start + skipped, length - skipped);
    }

    private void addUnmarked(byte[] json, int start, int length) {
        // Before the parser, which would take a leading zero byte for a sign of UTF-16.
        if (!opensObject(json, start, start + length)) {
            throw refusal("a row must be a JSON object in UTF-8, but this is " + shown(json, start, length));
        }
        try (JsonParser parser = JsonValues.parser(json, start, length)) {
            parser.nextToken();
            cells.setDelete(rows, false);
            fields.read(parser, parser.nextFieldName(), cells, rows);
            if (parser.nextToken() != null) {
                throw refusal("more follows the JSON object");
            }
        } catch (IOException malformed) {
            throw refusal("this is not valid JSON: " + JsonValues.problem(malformed));
        }
        rows++;
    }

    /** Takes a key as {@link KeyText} spells it, in UTF-8; a negative length stands for none. */
    public void addDelete(byte[] key, int start, int length) {
        if (!table.isKeyed() || length < 0) {
            throw refusal("a null value is a delete, which needs "
                    + (table.isKeyed() ? "a key" : "a table with a PRIMARY KEY"));
        }
        List<Object> values;
        try {
            values = KeyText.parse(
                    table,
                    UTF_8.newDecoder()
                            .decode(ByteBuffer.wrap(key, start, length))
                            .toString());
        } catch (CharacterCodingException notText) {
            throw refusal("the key of a delete must be text in UTF-8");
        } catch (ForebayException misfit) {
            throw refusal("the key of a delete does not fit. " + misfit.getMessage());
        }
        for (int part = 0; part < values.size(); part++) {
            cells.cell(table.indexOf(table.primaryKey().get(part))).write(rows, values.get(part));
        }
        cells.setDelete(rows++, true);
    }

    /** In the layout of {@link ArrowSchemas#forWrite}. Closing either it or this frees it. */
    public VectorSchemaRoot finish() {
        cells.root().setRowCount(rows);
        return cells.root();
    }

    @Override
    public void close() {
        cells.close();
    }

    private static boolean opensObject(byte[] json, int start, int end) {
        int at = start;
        while (at < end && (json[at] == ' ' || json[at] == '\n' || json[at] == '\r' || json[at] == '\t')) {
            at++;
        }
        return at < end && json[at] == '{' && (start + 1 == end || json[start + 1] != 0);
    }

    private static String shown(byte[] bytes, int start, int length) {
        return length == 0 ? "empty" : Values.describe(new String(bytes, start, Math.min(length, 200), UTF_8));
    }

    private String place() {
        return "row " + (rows + 1);
    }

    private ForebayException refusal(String reason) {
        return new ForebayException(ErrorCode.INVALID_ROW, "Table %s, %s: %s".formatted(table.name(), place(), reason));
    }
}
