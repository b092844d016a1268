package dev.forebay.disk;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Writes the whole pages of a large write with {@code O_DIRECT}, and its ragged ends through the cache. It takes only
 * pages past the file's end, which no reader can have cached. They still need the file's sync.
 */
final class DirectAppends implements Closeable {
    /** Fewer are copied to the cache sooner than the device answers. */
    static final int LEAST_BYTES = 192 << 10;

    /** These keep their cache right when a file is written both ways. */
    private static final Set<String> FILE_SYSTEMS = Set.of("ext4", "xfs");

    /** The largest page of any machine. */
    private static final int ALIGNMENT = 64 << 10;

    private static final int PIECE_BYTES = 1 << 20;

    /** As many as threads have ever written at once. */
    private static final Queue<ByteBuffer> SPARE_PIECES = new ConcurrentLinkedQueue<>();

    /** Java reads the whole table of mounts to tell a file system's type. */
    private static final Map<Object, Boolean> FIT_BY_DEVICE = new ConcurrentHashMap<>();

    private final LocalFile cached;
    private final LocalFile direct;

    private DirectAppends(LocalFile cached, LocalFile direct) {
        this.cached = cached;
        this.direct = direct;
    }

    /** Empty if the file's place does not allow it, or the file has been moved. */
    static Optional<DirectAppends> to(LocalFile cached, Path path) {
        try {
            return isOnFitFileSystem(path)
                    ? Optional.of(new DirectAppends(
                            cached, new LocalFile(path, StandardOpenOption.WRITE, ExtendedOpenOption.DIRECT)))
                    : Optional.empty();
        } catch (IOException | UnsupportedOperationException refused) {
            return Optional.empty();
        }
    }

    void write(long position, long bytes, ByteBuffer... buffers) throws IOException {
        long end = position + bytes;
        long from = Math.min(end, roundDown(Math.max(position, cached.size()) + ALIGNMENT - 1));
        long to = Math.max(from, roundDown(end));
        cached.write(position, take(from - position, buffers));
        ByteBuffer spare = SPARE_PIECES.poll();
        ByteBuffer piece = spare != null
                ? spare
                : ByteBuffer.allocateDirect(PIECE_BYTES + ALIGNMENT).alignedSlice(ALIGNMENT);
        try {
            for (long next = from; next < to; next += PIECE_BYTES) {
                piece.clear();
                for (ByteBuffer part : take(Math.min(PIECE_BYTES, to - next), buffers)) {
                    piece.put(part);
                }
                try {
                    direct.write(next, piece.flip());
                } catch (IOException refused) {
                    // It may only have been the alignment. If not, this tells the true cause.
                    cached.write(next, piece.rewind());
                }
            }
        } finally {
            SPARE_PIECES.add(piece);
        }
        cached.write(to, take(end - to, buffers));
    }

    @Override
    public void close() throws IOException {
        direct.close();
    }

    private static boolean isOnFitFileSystem(Path path) throws IOException {
        Object device = Files.getAttribute(path, "unix:dev");
        Boolean fit = FIT_BY_DEVICE.get(device);
        if (fit == null) {
            fit = FILE_SYSTEMS.contains(Files.getFileStore(path).type());
            FIT_BY_DEVICE.put(device, fit);
        }
        return fit;
    }

    private static long roundDown(long position) {
        return position - position % ALIGNMENT;
    }

    /** The next so many bytes of the buffers, which move on past them. */
    private static ByteBuffer[] take(long bytes, ByteBuffer[] buffers) {
        List<ByteBuffer> parts = new ArrayList<>();
        long left = bytes;
        for (ByteBuffer buffer : buffers) {
            int count = (int) Math.min(left, buffer.remaining());
            if (count > 0) {
                parts.add(buffer.slice(buffer.position(), count));
                buffer.position(buffer.position() + count);
                left -= count;
            }
        }
        return parts.toArray(ByteBuffer[]::new);
    }
}
