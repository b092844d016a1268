package dev.forebay.lake.storage;

import dev.forebay.disk.DiskFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file elsewhere, read a range at a time. A read that follows on from the last range doubles the next one, so that
 * going through a file takes few requests however small its reads are, and one read in the middle fetches little.
 */
final class RangedFile implements DiskFile {
    private static final int SMALLEST_RANGE_BYTES = 64 << 10;
    private static final int LARGEST_RANGE_BYTES = 4 << 20;

    private final Path path;
    private final Source source;

    /** Kept, since readers come back to a file's header. */
    private @Nullable Range head;

    private @Nullable Range last;

    /** Gives the bytes of one version of a file. */
    interface Source extends Closeable {
        /** Gives fewer bytes only at the end of the file. */
        Range fetch(long position, int bytes) throws IOException;
    }

    /** @param fileBytes the size of the whole file */
    record Range(long start, byte[] bytes, long fileBytes) {
        long end() {
            return start + bytes.length;
        }

        boolean holds(long position) {
            return start <= position && position < end();
        }
    }

    RangedFile(Path path, Source source) {
        this.path = path;
        this.source = source;
    }

    @Override
    public synchronized long size() throws IOException {
        return (last == null ? fetch(0, 0) : last).fileBytes();
    }

    @Override
    public synchronized void read(long position, ByteBuffer into) throws IOException {
        for (long next = position; into.hasRemaining(); ) {
            Range range = rangeAt(next, into.remaining());
            if (!range.holds(next)) {
                throw new EOFException("%s ends before byte %d".formatted(path, next + into.remaining()));
            }
            int count = (int) Math.min(into.remaining(), range.end() - next);
            into.put(range.bytes(), (int) (next - range.start()), count);
            next += count;
        }
    }

    @Override
    public void write(long position, ByteBuffer... buffers) throws IOException {
        throw readOnly();
    }

    @Override
    public void truncate(long size) throws IOException {
        throw readOnly();
    }

    @Override
    public void sync() {}

    @Override
    public void close() throws IOException {
        source.close();
    }

    private Range rangeAt(long position, int wanted) throws IOException {
        if (head != null && head.holds(position)) {
            return head;
        }
        if (last != null && (last.holds(position) || position >= last.fileBytes())) {
            return last;
        }
        return fetch(position, wanted);
    }

    private Range fetch(long position, int wanted) throws IOException {
        int ahead = last != null && last.end() == position ? 2 * last.bytes().length : 0;
        int bytes = Math.max(SMALLEST_RANGE_BYTES, Math.min(LARGEST_RANGE_BYTES, Math.max(wanted, ahead)));
        Range range = source.fetch(position, bytes);
        last = range;
        if (position == 0 && bytes == SMALLEST_RANGE_BYTES) {
            head = range;
        }
        return range;
    }

    private IOException readOnly() {
        return new IOException(path + " is open only to read");
    }
}
