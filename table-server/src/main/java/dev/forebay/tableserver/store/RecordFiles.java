package dev.forebay.tableserver.store;

import static java.util.Objects.requireNonNull;

import dev.forebay.disk.DiskFile;
import dev.forebay.disk.LocalDisk;
import dev.forebay.model.batch.ByteRun;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue of files of {@link StoredRecord}s, which one thread appends to and any read through mappings. An address is a file's
 * number in the high half and an offset in the low.
 */
final class RecordFiles {
    private static final int LEAST_FILE_BYTES = 256 << 10;
    private static final int MOST_FILE_BYTES = 16 << 20;

    /** The write-ahead log's next sync waits behind any other on its disk, so none may have much to write. */
    private static final int SYNC_EVERY_BYTES = 4 << 20;

    private final Path folder;
    private volatile Queue queue;
    private @Nullable DiskFile newest;
    private int newestBytes;
    private int unsyncedBytes;
    private long bytes;

    /** A file's unwritten end is zeros. */
    private record Queue(int first, List<MappedByteBuffer> files) {
        int end() {
            return first + files.size();
        }
    }

    /** With no file. Numbers start from 1 or more, so that no address is 0. */
    RecordFiles(Path folder, int first) {
        this.folder = folder;
        queue = new Queue(first, List.of());
    }

    /** Takes up the files before this number, to read only. */
    void openUpTo(int end) throws IOException {
        while (queue.end() < end) {
            add(Files.size(pathOf(end())));
        }
    }

    int first() {
        return queue.first;
    }

    int end() {
        return queue.end();
    }

    /** Of all files, with their unwritten ends. */
    long bytes() {
        return bytes;
    }

    /** Takes whole records, and gives the address of the first. They stay together in one file. */
    long append(ByteRun records) throws IOException {
        if (newest == null
                || records.length() > queue.files.get(queue.files.size() - 1).limit() - newestBytes) {
            sync();
            newest = new LocalDisk().open(pathOf(end()));
            // A folder that could not be removed may still have a file of this number.
            newest.truncate(0);
            newestBytes = 0;
            add(Math.max(records.length(), Math.min(MOST_FILE_BYTES, LEAST_FILE_BYTES + bytes / 8)));
        }
        DiskFile file = requireNonNull(newest);
        long address = addressOf(end() - 1, newestBytes);
        // Unlike a write through the mapping, this one can tell of a full disk.
        file.write(newestBytes, ByteBuffer.wrap(records.array(), 0, records.length()));
        newestBytes += records.length();
        unsyncedBytes += records.length();
        if (unsyncedBytes >= SYNC_EVERY_BYTES) {
            file.sync();
            unsyncedBytes = 0;
        }
        records.clear();
        return address;
    }

    static long addressOf(int file, int offset) {
        return ((long) file << Integer.SIZE) | offset;
    }

    /** Whether a record starts here, at the start of a file or after another record. */
    boolean hasRecordAt(long address) throws IOException {
        ByteBuffer file = fileOf(address);
        int offset = (int) address;
        return offset >= 0 && offset <= file.limit() - Integer.BYTES && file.getInt(offset) != 0;
    }

    StoredRecord read(long address, StoredRecord into) throws IOException {
        return into.read(fileOf(address), (int) address);
    }

    /** No reader may be at work. The file itself stays until it is {@linkplain #release released}. */
    MappedByteBuffer dropFirst() {
        MappedByteBuffer dropped = queue.files.get(0);
        queue = new Queue(queue.first + 1, List.copyOf(queue.files.subList(1, queue.files.size())));
        bytes -= dropped.limit();
        return dropped;
    }

    void release(MappedByteBuffer dropped) throws IOException {
        Mappings.unmap(dropped);
        Files.deleteIfExists(pathOf(first() - 1));
    }

    /** Puts all on disk. The next record starts a new file. */
    void sync() throws IOException {
        try (DiskFile file = newest) {
            newest = null;
            unsyncedBytes = 0;
            if (file != null) {
                file.sync();
            }
        }
    }

    void close() throws IOException {
        queue.files.forEach(Mappings::unmap);
        queue = new Queue(end(), List.of());
        if (newest != null) {
            newest.close();
        }
    }

    private void add(long size) throws IOException {
        List<MappedByteBuffer> files = new ArrayList<>(queue.files);
        files.add(Mappings.map(pathOf(end()), FileChannel.MapMode.READ_ONLY, 0, size));
        queue = new Queue(queue.first, files);
        bytes += size;
    }

    private ByteBuffer fileOf(long address) throws IOException {
        Queue now = queue;
        long place = (address >> Integer.SIZE) - now.first;
        if (place < 0 || place >= now.files.size()) {
            throw new IOException("a record's file is missing");
        }
        return now.files.get((int) place);
    }

    private Path pathOf(int number) {
        return folder.resolve(number + ".records");
    }
}
