package dev.forebay.client.wire;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Hands the parts of a frame to gRPC, which drains them into its own buffers without joining them first. */
final class FrameStream extends InputStream implements KnownLength, Drainable {
    private static final int CHUNK_BYTES = 16 << 10;

    private final Deque<ByteBuffer> parts;
    private int remaining;

    FrameStream(List<ByteBuffer> parts, int size) {
        this.parts = new ArrayDeque<>(parts);
        this.remaining = size;
    }

    @Override
    public int available() {
        return remaining;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (remaining == 0) {
            return -1;
        }
        while (!parts.getFirst().hasRemaining()) {
            parts.removeFirst();
        }
        int count = Math.min(length, parts.getFirst().remaining());
        parts.getFirst().get(target, offset, count);
        remaining -= count;
        return count;
    }

    @Override
    public int drainTo(OutputStream target) throws IOException {
        int drained = remaining;
        ByteBuffer first = parts.getFirst();
        if (first.hasArray()) {
            target.write(first.array(), first.arrayOffset() + first.position(), first.remaining());
            remaining -= parts.removeFirst().remaining();
        }
        byte[] chunk = new byte[Math.min(remaining, CHUNK_BYTES)];
        while (remaining > 0) {
            target.write(chunk, 0, read(chunk, 0, chunk.length));
        }
        return drained;
    }
}
