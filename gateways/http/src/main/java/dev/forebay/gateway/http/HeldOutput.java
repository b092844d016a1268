package dev.forebay.gateway.http;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;

/**
 * The body of an answer. Its start is held back, so that a failure there still gets its own status. {@link #flush} does
 * nothing, since generators call it when they close; {@link #send} sends.
 */
final class HeldOutput extends OutputStream {
    private static final int HELD_BYTES = 1 << 20;
    private static final int CHUNK_BYTES = 64 << 10;

    private final Response response;
    private byte[] buffer = new byte[512];
    private int size;

    HeldOutput(Response response) {
        this.response = response;
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (size + length > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(size + length, 2 * buffer.length));
        }
        System.arraycopy(bytes, offset, buffer, size, length);
        size += length;
        if (size >= (response.isCommitted() ? CHUNK_BYTES : HELD_BYTES)) {
            send(false);
        }
    }

    /** Waits until the client has taken what was written, and the headers if they have not gone yet. */
    void send(boolean last) throws IOException {
        if (size > 0 || last || !response.isCommitted()) {
            Content.Sink.write(response, last, ByteBuffer.wrap(buffer, 0, size));
            size = 0;
        }
    }
}
