package dev.forebay.tableserver.store;

import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.LocalDisk;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Like a {@link Store}, for values that are mostly read and replaced by key, which it does faster. The values
 * are {@link HashedRecords}, and a store of just the keys gives scans their order. One thread writes, and its batches
 * are not atomic. It outlasts a {@link #close}, and after a crash it is empty.
 */
public final class RowStore {
    private static final Logger LOG = LoggerFactory.getLogger(RowStore.class);
    private static final String KEYS = "keys";

    /** Exists only while the store is closed. */
    private static final String SUMMARY = "summary";

    /** Holds the summary's copy among the sorted keys. A row may have it too, since no scan reads their values. */
    private static final byte[] SUMMARY_KEY = {};

    private static final String SUMMARY_KIND = "summary of a key index";
    private static final int FORMAT = 1;
    private static final int KEYS_PER_STEP = 64;

    private final Path folder;
    private final Store sortedKeys;
    private final HashedRecords records;
    private final ReentrantReadWriteLock inUse;
    private boolean closed;

    /** Set while a write is under way, and for good if one fails. */
    private boolean torn;

    private RowStore(Path folder, Store sortedKeys, HashedRecords records, ReentrantReadWriteLock inUse) {
        this.folder = folder;
        this.sortedKeys = sortedKeys;
        this.records = records;
        this.inUse = inUse;
    }

    /** What was not closed, or cannot be opened, is made anew. */
    public static RowStore open(Stores stores, Path folder) {
        try {
            Optional<byte[]> summary = CheckedFile.read(new LocalDisk(), folder.resolve(SUMMARY), SUMMARY_KIND, FORMAT);
            if (summary.isPresent()) {
                Files.delete(folder.resolve(SUMMARY));
                new LocalDisk().syncFolder(folder);
                return open(stores, folder, summary);
            }
        } catch (IOException | ForebayException damaged) {
            Stores.warnOfRebuild(folder, damaged);
        }
        Stores.remove(folder);
        try {
            return open(stores, folder, Optional.empty());
        } catch (IOException failure) {
            throw DiskErrors.describe("create", folder, failure);
        }
    }

    public byte @Nullable [] get(byte[] key) {
        return getAll(List.of(key)).get(0);
    }

    /** Null for each key that is absent. */
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return getAll(keys, Long.MAX_VALUE).orElseThrow();
    }

    /** Empty past so many bytes of values. */
    public Optional<List<byte @Nullable []>> getAll(List<byte[]> keys, long mostBytes) {
        List<byte @Nullable []> values = Arrays.asList(new byte[keys.size()][]);
        long bytesLeft = mostBytes;
        for (int from = 0; from < keys.size() && bytesLeft >= 0; from += KEYS_PER_STEP) {
            int to = Math.min(keys.size(), from + KEYS_PER_STEP);
            inUse.readLock().lock();
            try {
                checkOpen();
                bytesLeft -= records.find(keys.subList(from, to), values.subList(from, to), bytesLeft);
            } catch (IOException | InternalError failure) {
                throw Store.failed(folder, failure);
            } finally {
                inUse.readLock().unlock();
            }
        }
        return bytesLeft >= 0 ? Optional.of(values) : Optional.empty();
    }

    /** Takes the batch's changes, and leaves it empty. After a failure the store can only be closed or destroyed. */
    public synchronized void write(StoreBatch batch) {
        checkOpen();
        StoreBatch ofKeys = new StoreBatch();
        torn = true;
        try {
            records.write(batch.takeChanges(), ofKeys);
        } catch (IOException failure) {
            throw Store.failed(folder, failure);
        }
        sortedKeys.write(ofKeys);
        torn = false;
    }

    /** Shows the keys that had a prefix when the scan began, from {@code from} on, with the values that they have by now. */
    public void scan(byte[] prefix, byte[] from, Store.Visitor visitor) {
        sortedKeys.scan(prefix, from, (key, nothing) -> {
            byte[] value = get(key);
            return value == null || visitor.visit(key, value);
        });
    }

    /** Keeps all that was written, if the disk allows. */
    public synchronized void close() {
        if (closed) {
            return;
        }
        if (torn) {
            destroy();
            return;
        }
        try {
            byte[] summary = records.sync();
            // The keys count as kept only if this, their last write, is there at the next start.
            StoreBatch last = new StoreBatch();
            last.put(SUMMARY_KEY, summary);
            sortedKeys.write(last);
            release();
            sortedKeys.close();
            CheckedFile.write(new LocalDisk(), folder.resolve(SUMMARY), SUMMARY_KIND, FORMAT, summary);
        } catch (IOException | UncheckedIOException | ForebayException failure) {
            LOG.debug("{} is not kept", folder, failure);
            destroy();
        }
    }

    /** Closes it and removes its files. */
    public synchronized void destroy() {
        release();
        sortedKeys.destroy();
        Stores.remove(folder);
    }

    private static RowStore open(Stores stores, Path folder, Optional<byte[]> summary) throws IOException {
        Store sortedKeys = stores.open(folder.resolve(KEYS));
        ReentrantReadWriteLock inUse = new ReentrantReadWriteLock();
        try {
            if (summary.isEmpty()) {
                return new RowStore(folder, sortedKeys, HashedRecords.create(folder, inUse.writeLock()), inUse);
            }
            if (!Arrays.equals(sortedKeys.get(SUMMARY_KEY), summary.get())) {
                throw new IOException("its keys are not those of its values");
            }
            return new RowStore(
                    folder, sortedKeys, HashedRecords.open(folder, inUse.writeLock(), summary.get()), inUse);
        } catch (IOException | RuntimeException failure) {
            sortedKeys.destroy();
            throw failure;
        }
    }

    private void release() {
        inUse.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                records.close();
            }
        } catch (IOException failure) {
            LOG.debug("Could not close a file in {}", folder, failure);
        } finally {
            inUse.writeLock().unlock();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw Store.closed(folder);
        }
    }
}
