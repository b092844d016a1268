package dev.forebay.lake.index;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.UriPath;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads and checks pieces of one index file. Those of a remote file stay in the cache, so the next read needs no request. */
final class IndexReader implements AutoCloseable {
    private static final int PIECE_BYTES = 1 << 18;

    private final Disk disk;
    private final Path path;
    private final ParquetCache.Lease lease;
    private @Nullable DiskFile file;
    private IndexFormat.@Nullable Header header;

    /** The file is not what was written, or is of another version. */
    static final class Damaged extends IOException {
        private static final long serialVersionUID = 1L;

        Damaged() {
            super("it is damaged, or has a format that this version cannot read");
        }
    }

    IndexReader(Disk disk, Path path, ParquetCache.Lease lease) {
        this.disk = disk;
        this.path = path;
        this.lease = lease;
    }

    IndexFormat.Directory directory() throws IOException {
        IndexFormat.Directory directory = IndexFormat.Directory.decode(
                piece(header().build(), header().directoryPosition(), header().directoryBytes()));
        if (!path.endsWith(directory.name())) {
            throw new Damaged();
        }
        return directory;
    }

    ByteBuffer page(long number) throws IOException {
        return piece(header().build(), IndexFormat.positionOf(number), BloomSection.PAGE_BYTES);
    }

    /** A local Parquet file, which stays as long as the lease. */
    Path extract(IndexFormat.Block block) throws IOException {
        return copyOf(header().build(), block.position(), block.bytes());
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private IndexFormat.Header header() throws IOException {
        if (header == null) {
            header = IndexFormat.Header.decode(piece(0, 0, IndexFormat.HEADER_BYTES))
                    .orElseThrow(Damaged::new);
        }
        return header;
    }

    private ByteBuffer piece(long seed, long position, int bytes) throws IOException {
        if (UriPath.isRemote(path)) {
            return ByteBuffer.wrap(Files.readAllBytes(copyOf(seed, position, bytes)));
        }
        ByteArrayOutputStream piece = new ByteArrayOutputStream(bytes);
        copy(seed, position, bytes, piece);
        return ByteBuffer.wrap(piece.toByteArray());
    }

    private Path copyOf(long seed, long position, int bytes) throws IOException {
        return lease.copyOf(path.resolve(seed + "-" + position), copy -> copy(seed, position, bytes, copy));
    }

    private void copy(long seed, long position, int bytes, OutputStream to) throws IOException {
        if (file == null) {
            file = disk.openToRead(path);
        }
        CRC32C checksum = IndexFormat.newChecksum(seed, position);
        for (long done = 0; done < bytes; done += PIECE_BYTES) {
            byte[] some = Envelopes.read(file, position + done, (int) Math.min(PIECE_BYTES, bytes - done))
                    .array();
            checksum.update(some);
            to.write(some);
        }
        if (Envelopes.read(file, position + bytes, IndexFormat.CHECKSUM_BYTES).getInt() != (int) checksum.getValue()) {
            throw new Damaged();
        }
    }
}
