package dev.forebay.ingest;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** One pass over the bytes of a file, unzipped if they were gzipped. */
final class Contents implements AutoCloseable {
    /** The most bytes of text in one row. */
    static final int MAX_ROW_BYTES = 16 << 20;

    static final String ROW_TOO_LONG = "A row can take at most %d MiB of text".formatted(MAX_ROW_BYTES >> 20);

    private static final int READ_AHEAD_BYTES = 64 << 10;

    private final String name;
    private final MeteredInput stored;
    private final boolean gzipped;
    private final BufferedInputStream plain;
    private final MeteredInput text;

    Contents(InputStream source, String name, long maxBytes) throws IOException {
        this.name = name;
        stored = new MeteredInput(source, name);
        BufferedInputStream buffered = new BufferedInputStream(stored);
        byte[] magic = peek(buffered, 2);
        gzipped = GzipCompressorInputStream.matches(magic, magic.length);
        MeteredInput whole = new MeteredInput(gzipped ? new GzipCompressorInputStream(buffered, true) : buffered, name);
        whole.allow(maxBytes, "Cannot read %s: it is larger than the limit of %d bytes".formatted(name, maxBytes));
        plain = new BufferedInputStream(whole);
        text = new MeteredInput(plain, name);
    }

    String name() {
        return name;
    }

    boolean isGzipped() {
        return gzipped;
    }

    long storedBytesRead() {
        return stored.count();
    }

    InputStream bytes() {
        return plain;
    }

    /** The bytes, for a parser that calls {@link #startRow} before each row. */
    InputStream rows() {
        startRow();
        return text;
    }

    /** Gives the count of the bytes that the parser has taken. */
    long startRow() {
        text.allow(MAX_ROW_BYTES + READ_AHEAD_BYTES, ROW_TOO_LONG);
        return text.count();
    }

    /** Up to {@code count} of the next bytes, which stay unread. */
    byte[] peek(int count) throws IOException {
        return peek(plain, count);
    }

    boolean startsWith(String latin1) throws IOException {
        return new String(peek(latin1.length()), StandardCharsets.ISO_8859_1).equals(latin1);
    }

    /** The format that the first bytes show, or else {@code hint}, or else the text format that they suggest. */
    FileFormat detect(Optional<FileFormat> hint) throws IOException {
        if (startsWith("PAR1\u0015")) {
            return FileFormat.PARQUET;
        }
        if (startsWith(IpcBatches.FILE_MAGIC) || startsWith(IpcBatches.MESSAGE_MARK)) {
            return FileFormat.ARROW;
        }
        if (startsWith("PK\3\4") || startsWith("(\u00b5/\u00fd") || startsWith("\u00fd7zXZ")) {
            throw Refusals.invalidFile(
                    name, "it is a workbook or an archive other than gzip; save it as CSV or unpack it");
        }
        String start = new String(peek(1024), StandardCharsets.ISO_8859_1).replaceAll("[^!-~]", "");
        boolean json = start.startsWith("{") || start.startsWith("[{") || start.equals("[]");
        return hint.orElse(json ? FileFormat.JSON : FileFormat.CSV);
    }

    @Override
    public void close() {
        try {
            plain.close();
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    private static byte[] peek(BufferedInputStream input, int count) throws IOException {
        input.mark(count);
        byte[] bytes = input.readNBytes(count);
        input.reset();
        return bytes;
    }
}
