package dev.forebay.ingest;

import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * The part of a text that is in memory. A line feed and some spare bytes follow it, so that a scan for the end of a line
 * needs no other bound and can read whole words.
 */
final class TextWindow {
    private static final int SPARE_BYTES = 16;
    private static final byte END_OF_FILE_MARK = 0x1a;

    private final InputStream source;
    private final String name;
    private byte[] bytes = new byte[4096];
    private int limit;
    private boolean ended;
    private long dropped;

    TextWindow(InputStream source, String name) {
        this.source = source;
        this.name = name;
    }

    byte[] bytes() {
        return bytes;
    }

    int limit() {
        return limit;
    }

    /** Whether the text ends at the limit. */
    boolean isLast() {
        return ended;
    }

    /** The bytes of the text before the window. */
    long dropped() {
        return dropped;
    }

    /** Moves what is left from {@code position} on, which is in {@code line}, to the start, and reads up to a size. */
    void refill(int position, long line, int wantedBytes) {
        System.arraycopy(bytes, position, bytes, 0, limit - position);
        limit -= position;
        dropped += position;
        try {
            while (!ended && limit < wantedBytes) {
                if (limit == bytes.length - SPARE_BYTES) {
                    bytes = Arrays.copyOf(bytes, Math.min(4 * limit, wantedBytes) + SPARE_BYTES);
                }
                int read = source.read(bytes, limit, bytes.length - SPARE_BYTES - limit);
                ended = read < 0;
                limit += Math.max(read, 0);
            }
        } catch (IOException failure) {
            throw undecodable(line, failure);
        }
        for (int at = limit - 1; ended && at >= 0 && (bytes[at] == END_OF_FILE_MARK || isLineEnd(bytes[at])); at--) {
            limit = bytes[at] == END_OF_FILE_MARK ? at : limit;
        }
        bytes[limit] = '\n';
    }

    static boolean isLineEnd(byte character) {
        return character == '\n' || character == '\r';
    }

    /** Whether a line ends with this byte, so that CRLF counts once. */
    boolean endsLine(int at) {
        return bytes[at] == '\n' || (bytes[at] == '\r' && (at + 1 == limit || bytes[at + 1] != '\n'));
    }

    private ForebayException undecodable(long firstLine, IOException failure) {
        long line = firstLine;
        for (int at = 0; at < limit; at++) {
            line += endsLine(at) ? 1 : 0;
        }
        return Refusals.unreadable(name + ", line " + line, failure);
    }
}
