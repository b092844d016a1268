package dev.forebay.lake.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * An index file is a run of pieces, each followed by a checksum: a header, the pages of the Bloom filters, the blocks,
 * and a directory. A piece is checked alone, since a read takes only a few of them.
 */
final class IndexFormat {
    static final int MAGIC = 0x46424958;
    static final int VERSION = 1;
    static final int HEADER_BYTES = 28;
    static final int CHECKSUM_BYTES = Integer.BYTES;

    private IndexFormat() {}

    /** @param build is in every other checksum, so that no piece of another build of the file passes */
    record Header(long build, long directoryPosition, int directoryBytes) {
        ByteBuffer encode() {
            return ByteBuffer.allocate(HEADER_BYTES)
                    .putInt(MAGIC)
                    .putInt(VERSION)
                    .putLong(build)
                    .putLong(directoryPosition)
                    .putInt(directoryBytes)
                    .flip();
        }

        static Optional<Header> decode(ByteBuffer bytes) {
            return bytes.getInt() == MAGIC && bytes.getInt() == VERSION
                    ? Optional.of(new Header(bytes.getLong(), bytes.getLong(), bytes.getInt()))
                    : Optional.empty();
        }
    }

    /** A Parquet file of some rows, with the keys of their least and greatest values. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Block(long position, int bytes, int rows, byte[] least, byte[] greatest) {}

    /** @param name of the file, which tells the base file and the column that it is of */
    record Directory(String name, List<Block> blocks) {
        ByteBuffer encode() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            write(name.getBytes(UTF_8), out);
            for (Block block : blocks) {
                out.writeLong(block.position);
                out.writeInt(block.bytes);
                out.writeInt(block.rows);
                write(block.least, out);
                write(block.greatest, out);
            }
            return ByteBuffer.wrap(bytes.toByteArray());
        }

        static Directory decode(ByteBuffer bytes) {
            String name = new String(read(bytes), UTF_8);
            List<Block> blocks = new ArrayList<>();
            while (bytes.hasRemaining()) {
                blocks.add(new Block(bytes.getLong(), bytes.getInt(), bytes.getInt(), read(bytes), read(bytes)));
            }
            return new Directory(name, blocks);
        }

        private static void write(byte[] value, DataOutputStream out) throws IOException {
            out.writeByte(value.length);
            out.write(value);
        }

        private static byte[] read(ByteBuffer bytes) {
            byte[] value = new byte[Byte.toUnsignedInt(bytes.get())];
            bytes.get(value);
            return value;
        }
    }

    /** @param page counted through all the sections */
    static long positionOf(long page) {
        return HEADER_BYTES + CHECKSUM_BYTES + page * (BloomSection.PAGE_BYTES + CHECKSUM_BYTES);
    }

    /** @param build 0 for the header */
    static CRC32C newChecksum(long build, long position) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(build)
                .putLong(position)
                .flip());
        return checksum;
    }
}
