package dev.forebay.tableserver.dedup;

import static dev.forebay.tableserver.dedup.KeySlots.LOW;
import static dev.forebay.tableserver.dedup.KeySlots.ORDER;
import static dev.forebay.tableserver.dedup.KeySlots.SLOT_BYTES;
import static dev.forebay.tableserver.dedup.KeySlots.STAMP;

import dev.forebay.disk.DiskErrors;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.arrow.memory.ArrowBuf;
import org.slf4j.LoggerFactory;

/**
 * Full {@link KeySlots} in a temporary file, with a Bloom filter in memory. A filter that gets little room lets more
 * searches through to the file, and changes no answer.
 */
final class SpilledKeys implements AutoCloseable {
    private static final int KEYS_PER_WORD = 4;
    private static final int BITS_PER_KEY = 6;
    private static final int SLOTS_PER_READ = 16;

    private final Path path;

    /** Not a channel, which the interrupt of any one writer would close for all. */
    private final RandomAccessFile file;

    private final ArrowBuf filter;
    private final long words;
    private final int slots;
    private final long newestStamp;
    private final ByteBuffer read = ByteBuffer.allocate(SLOTS_PER_READ * SLOT_BYTES).order(ByteOrder.LITTLE_ENDIAN);

    SpilledKeys(KeySlots keys, KeyMemory memory) {
        slots = keys.slots();
        newestStamp = keys.newestStamp();
        path = memory.scratchFolder.resolve("keys-" + UUID.randomUUID());
        // The allocator rounds up to a power of two.
        words = Long.highestOneBit(Math.max(
                1, Math.min(2L * keys.size() / KEYS_PER_WORD, memory.filters.mostFor(0) / Long.BYTES)));
        filter = memory.filters.zeroed(words * Long.BYTES);
        keys.forEachSince(
                Long.MIN_VALUE,
                (high, low, stamp, order) -> filter.setLong(wordOf(low), filter.getLong(wordOf(low)) | bitsOf(low)));
        try {
            file = write(path, keys.image());
        } catch (IOException failure) {
            filter.close();
            remove(path);
            throw DiskErrors.describe("keep the keys of a table's dedup window in", path, failure);
        }
    }

    /** Those that a filter's word has for a key. */
    static long bitsOf(long low) {
        long bits = 0;
        for (int nth = 0; nth < BITS_PER_KEY; nth++) {
            bits |= 1L << (low >>> (28 + 6 * nth));
        }
        return bits;
    }

    long newestStamp() {
        return newestStamp;
    }

    long fileBytes() {
        return (long) slots * SLOT_BYTES;
    }

    /** @param bits as {@link #bitsOf} gives them */
    void find(long high, long low, long bits, Sighting latest) {
        if ((filter.getLong(wordOf(low)) & bits) == bits) {
            try {
                search(high, low, latest);
            } catch (IOException failure) {
                throw DiskErrors.describe("read the keys of a table's dedup window in", path, failure);
            }
        }
    }

    @Override
    public void close() {
        filter.close();
        try {
            file.close();
        } catch (IOException failure) {
            LoggerFactory.getLogger(SpilledKeys.class).warn("Could not close {}", path, failure);
        }
        remove(path);
    }

    private void search(long high, long low, Sighting latest) throws IOException {
        for (int first = KeySlots.firstSlot(high, slots); ; ) {
            int count = Math.min(SLOTS_PER_READ, slots - first);
            file.seek((long) first * SLOT_BYTES);
            file.readFully(read.array(), 0, count * SLOT_BYTES);
            for (int at = 0; at < count * SLOT_BYTES; at += SLOT_BYTES) {
                if (read.getLong(at + ORDER) == 0 || (read.getLong(at) == high && read.getLong(at + LOW) == low)) {
                    latest.consider(read.getLong(at + STAMP), read.getLong(at + ORDER));
                    return;
                }
            }
            first = (first + count) & (slots - 1);
        }
    }

    private long wordOf(long low) {
        return (low & (words - 1)) * Long.BYTES;
    }

    private static RandomAccessFile write(Path path, ByteBuffer image) throws IOException {
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        try {
            while (image.hasRemaining()) {
                file.getChannel().write(image);
            }
            return file;
        } catch (IOException failure) {
            file.close();
            throw failure;
        }
    }

    private static void remove(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException failure) {
            LoggerFactory.getLogger(SpilledKeys.class).warn("Could not remove {}", path, failure);
        }
    }
}
