package dev.forebay.lake.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.DiskFile;
import dev.forebay.lake.storage.Envelopes;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HoodieLogBlockType;

/** The blocks of any Hudi log file. Hudi's own reader would hold a whole block in memory. */
final class LogFile implements Closeable {
    private static final byte[] MAGIC = "#HUDI#".getBytes(UTF_8);
    private static final int PREFIX_BYTES = MAGIC.length + Long.BYTES;
    private static final int FORMAT_VERSION = 1;
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MOST_HEADER_BYTES = 16 << 20;

    private final DiskFile file;
    private final long size;
    private long position;
    private long skippedBytes;

    /** One whole block. Its content is {@code bytes} long. */
    record Block(HoodieLogBlockType type, Map<HeaderMetadataType, String> headers, long start, long bytes) {
        String header(HeaderMetadataType key) {
            return headers.getOrDefault(key, "");
        }
    }

    LogFile(DiskFile file, long size) {
        this.file = file;
        this.size = size;
    }

    /** Passes over what is torn, as Hudi does. */
    Optional<Block> next() throws IOException, Unreadable {
        while (position < size) {
            long start = position;
            OptionalLong end = endOfBlockAt(start);
            if (end.isPresent()) {
                position = end.getAsLong();
                return Optional.of(parse(start + PREFIX_BYTES, position));
            }
            position = nextMagic(start + 1);
            skippedBytes += position - start;
        }
        return Optional.empty();
    }

    long skippedBytes() {
        return skippedBytes;
    }

    DataInputStream content(Block block) {
        return read(block.start(), block.start() + block.bytes());
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** A block is whole if its length stands at both of its ends. */
    private OptionalLong endOfBlockAt(long start) throws IOException {
        if (size - start < PREFIX_BYTES) {
            return OptionalLong.empty();
        }
        ByteBuffer prefix = Envelopes.read(file, start, PREFIX_BYTES);
        long length = prefix.getLong(MAGIC.length);
        long end = start + PREFIX_BYTES + length;
        boolean whole = prefix.limit(MAGIC.length).equals(ByteBuffer.wrap(MAGIC))
                && length >= Long.BYTES
                && length <= size - start - PREFIX_BYTES
                && Envelopes.read(file, end - Long.BYTES, Long.BYTES).getLong() == length + MAGIC.length;
        return whole ? OptionalLong.of(end) : OptionalLong.empty();
    }

    private long nextMagic(long from) throws IOException {
        long wanted = new BigInteger(MAGIC).longValue();
        long mask = (1L << (Byte.SIZE * MAGIC.length)) - 1;
        long window = 0;
        try (InputStream bytes = read(from, size)) {
            for (long at = from; at < size; at++) {
                window = ((window << Byte.SIZE) | bytes.read()) & mask;
                if (window == wanted) {
                    return at + 1 - MAGIC.length;
                }
            }
        }
        return size;
    }

    private Block parse(long start, long end) throws IOException, Unreadable {
        try (DataInputStream input = read(start, end)) {
            int version = input.readInt();
            int type = input.readInt();
            if (version != FORMAT_VERSION || type < 0 || type >= HoodieLogBlockType.values().length) {
                throw new Unreadable("a block has format version %d and type %d".formatted(version, type));
            }
            Map<HeaderMetadataType, String> headers = new EnumMap<>(HeaderMetadataType.class);
            long content = start + 3 * Integer.BYTES + Long.BYTES;
            for (int left = input.readInt(); left > 0; left--) {
                int key = input.readInt();
                int length = input.readInt();
                if (key >= 0
                        && key < HeaderMetadataType.values().length
                        && length >= 0
                        && length <= MOST_HEADER_BYTES) {
                    headers.put(HeaderMetadataType.values()[key], new String(input.readNBytes(length), UTF_8));
                } else {
                    input.skipNBytes(length);
                }
                content += 2L * Integer.BYTES + length;
            }
            long bytes = input.readLong();
            if (bytes < 0 || bytes > end - content) {
                throw new Unreadable("a block's content is longer than the block");
            }
            return new Block(HoodieLogBlockType.values()[type], headers, content, bytes);
        } catch (EOFException cutShort) {
            throw new Unreadable("a block's header is damaged", cutShort);
        }
    }

    private DataInputStream read(long from, long to) {
        return new DataInputStream(new BufferedInputStream(new Part(from, to), BUFFER_BYTES));
    }

    private final class Part extends InputStream {
        private final long end;
        private long next;

        Part(long start, long end) {
            next = start;
            this.end = end;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (next == end) {
                return -1;
            }
            int count = (int) Math.min(length, end - next);
            file.read(next, ByteBuffer.wrap(into, offset, count));
            next += count;
            return count;
        }
    }
}
