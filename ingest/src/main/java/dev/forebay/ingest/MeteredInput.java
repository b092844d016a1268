package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.InputStream;

/** Counts the bytes that are read, refuses those past a limit, and turns a failure to read into a refusal. */
final class MeteredInput extends InputStream {
    private final InputStream source;
    private final String name;
    private long count;
    private long limit = Long.MAX_VALUE;
    private String pastLimit = "";

    MeteredInput(InputStream source, String name) {
        this.source = source;
        this.name = name;
    }

    /** Allows {@code bytes} more from here on. */
    void allow(long bytes, String refusal) {
        limit = count + Math.min(bytes, Long.MAX_VALUE - count);
        pastLimit = refusal;
    }

    long count() {
        return count;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        try {
            int read = source.read(bytes, offset, length);
            count += Math.max(read, 0);
            if (count > limit) {
                throw new ForebayException(ErrorCode.LIMIT_EXCEEDED, pastLimit);
            }
            return read;
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
