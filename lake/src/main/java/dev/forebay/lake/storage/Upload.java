package dev.forebay.lake.storage;

import dev.forebay.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A file elsewhere that is being written from start to end. Its bytes are passed on a piece at a time. */
final class Upload implements DiskFile {
    private static final int FIRST_BUFFER_BYTES = 8 << 10;

    private final int pieceBytes;
    private final Pieces fullPieces;
    private byte[] buffer = new byte[0];
    private int buffered;
    private long size;

    /** Takes the first {@code length} bytes, and keeps no hold on the array. */
    interface Pieces {
        void accept(byte[] bytes, int length) throws IOException;
    }

    /** @param fullPieces gets a piece only once more bytes follow it, so a small file goes whole to {@link #finish} */
    Upload(int pieceBytes, Pieces fullPieces) {
        this.pieceBytes = pieceBytes;
        this.fullPieces = fullPieces;
    }

    void finish(Pieces lastPiece) throws IOException {
        lastPiece.accept(buffer, buffered);
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void write(long position, ByteBuffer... buffers) throws IOException {
        if (position != size) {
            throw onlyInOrder();
        }
        for (ByteBuffer bytes : buffers) {
            while (bytes.hasRemaining()) {
                if (buffered == pieceBytes) {
                    fullPieces.accept(buffer, buffered);
                    buffered = 0;
                }
                int count = Math.min(bytes.remaining(), pieceBytes - buffered);
                if (buffered + count > buffer.length) {
                    buffer = Arrays.copyOf(
                            buffer, Math.min(pieceBytes, Math.max(FIRST_BUFFER_BYTES, 2 * (buffered + count))));
                }
                bytes.get(buffer, buffered, count);
                buffered += count;
                size += count;
            }
        }
    }

    @Override
    public void read(long position, ByteBuffer into) throws IOException {
        throw onlyInOrder();
    }

    @Override
    public void truncate(long newSize) throws IOException {
        throw onlyInOrder();
    }

    /** The file is durable once it is whole, and of no use before. */
    @Override
    public void sync() {}

    @Override
    public void close() {}

    private static IOException onlyInOrder() {
        return new IOException("A file on HDFS or S3 can only be written from start to end");
    }
}
