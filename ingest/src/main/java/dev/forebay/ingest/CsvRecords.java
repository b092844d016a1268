package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.Values;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/** The header of a CSV or TSV file, and the records below it, each checked against the header. */
final class CsvRecords {
    private static final int SAMPLE_CHARACTERS = 256 << 10;

    /** Stands for bytes that are not text. Decoding gives it in no other case without a high surrogate before it. */
    private static final char UNDECODABLE = '\udfff';

    private final Contents contents;
    private final CsvRecord record = new CsvRecord();
    private final Iterator<CsvRecord> records;
    private final List<String> header;
    private final long headerLine;

    CsvRecords(Contents contents, FileFormat format, Predicate<String> isColumn) throws IOException {
        this.contents = contents;
        BufferedReader text = decode(contents);
        CsvLayout layout = CsvLayout.detect(peek(text), format, isColumn);
        records = record.parse(text, layout.separator());
        boolean found = advance();
        while (found && record.line() < layout.headerLine()) {
            found = advance();
        }
        header = found ? record.values() : List.of();
        headerLine = record.line();
        if (header.stream().anyMatch(name -> name.indexOf('\0') >= 0)) {
            throw refusal("it is not UTF-8 text; save it as UTF-8");
        }
    }

    /** The names of the columns. A column with an empty name is always empty. */
    List<String> header() {
        return header;
    }

    String headerPlace() {
        return "the header (line " + headerLine + ")";
    }

    CsvRecord record() {
        return record;
    }

    /** Moves to the next record, which has a cell for each name in the header. False at the end. */
    boolean next() {
        if (!advance()) {
            return false;
        }
        if (record.size() < header.size()) {
            throw refusal("it has %d cells, but the header has %d; add a separator for each empty cell"
                    .formatted(record.size(), header.size()));
        }
        for (int cell = 0; cell < record.size(); cell++) {
            if ((cell >= header.size() || header.get(cell).isEmpty()) && !record.isEmpty(cell)) {
                throw refusal(("cell %d holds %s, but the header gives it no name; name the column, or put quotes"
                                + " around a value that holds the separator")
                        .formatted(cell + 1, Values.describe(record.get(cell))));
            }
        }
        if (repeatsHeader()) {
            throw refusal("it repeats the header; remove it, or put its first cell in quotes if it is a row");
        }
        return true;
    }

    ForebayException refusal(String reason) {
        return Refusals.invalidFile(contents.name() + ", line " + record.line(), reason);
    }

    private boolean repeatsHeader() {
        return header.size() > 1
                && !record.isQuoted(0)
                && header.get(0).contentEquals(CharBuffer.wrap(record.text(), 0, record.end(0)))
                && record.values().equals(header);
    }

    private boolean advance() {
        contents.startRow();
        try {
            if (!records.hasNext()) {
                return false;
            }
            records.next();
        } catch (CsvParseException malformed) {
            if (malformed.getCause() instanceof ForebayException ours) {
                throw new ForebayException(ours.code(), ours.getMessage() + " (line " + record.line() + ")", ours);
            }
            throw refusal("a quoted cell does not end where it should; write a quote inside quotes as two quotes");
        }
        char[] text = record.text();
        for (int i = record.end(record.size() - 1) - 1; i >= 0; i--) {
            if (text[i] == UNDECODABLE && (i == 0 || !Character.isHighSurrogate(text[i - 1]))) {
                throw refusal("it is not UTF-8 text; save the file as UTF-8");
            }
        }
        return true;
    }

    private static BufferedReader decode(Contents contents) throws IOException {
        boolean wide = contents.startsWith("\u00ff\u00fe") || contents.startsWith("\u00fe\u00ff");
        if (contents.startsWith("\u00ef\u00bb\u00bf")) {
            contents.bytes().skipNBytes(3);
        }
        return new BufferedReader(new InputStreamReader(
                contents.rows(),
                (wide ? StandardCharsets.UTF_16 : UTF_8)
                        .newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE))));
    }

    private static String peek(BufferedReader text) throws IOException {
        CharBuffer start = CharBuffer.allocate(SAMPLE_CHARACTERS);
        text.mark(SAMPLE_CHARACTERS + 1);
        int read = 0;
        while (start.hasRemaining() && read >= 0) {
            read = text.read(start);
        }
        text.reset();
        return start.flip().toString();
    }
}
