package dev.forebay.log;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskErrors;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of an open log. One thread appends, while any read and discard. Once a sync has failed, the system may
 * have dropped the bytes and would call a second sync a success, so the folder stops for good.
 */
final class LogFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogFolder.class);

    private final Disk disk;
    private final Path folder;
    private final long fileBytes;
    private final ConcurrentNavigableMap<Long, LogFile> files = new ConcurrentSkipListMap<>();
    private final AtomicReference<@Nullable ForebayException> failure = new AtomicReference<>();

    // Taken in this order. Deleting old files holds up no append, and an append holds up no read.
    private final Lock discarding = new ReentrantLock();
    private final Lock writing = new ReentrantLock(true);
    private final ReadWriteLock reading = new ReentrantReadWriteLock();

    private LogFile active;

    LogFolder(Disk disk, Path folder, long fileBytes, List<LogFile> recovered) {
        this.disk = disk;
        this.folder = folder;
        this.fileBytes = fileBytes;
        recovered.forEach(file -> files.put(file.firstIndex(), file));
        active = recovered.get(recovered.size() - 1);
    }

    /** Makes a group durable and gives the address of its first entry, or throws what its listeners are to hear. */
    LogAddress append(List<ByteBuffer> payloads) {
        writing.lock();
        try {
            checkNotStopped();
            if (active.end() >= fileBytes) {
                roll();
            }
            return writeAndSync(payloads);
        } finally {
            writing.unlock();
        }
    }

    void startNewFile() {
        writing.lock();
        try {
            checkNotStopped();
            if (active.end() > 0) {
                roll();
            }
        } finally {
            writing.unlock();
        }
    }

    private void checkNotStopped() {
        ForebayException stopped = failure.get();
        if (stopped != null) {
            throw stopped;
        }
    }

    private LogAddress writeAndSync(List<ByteBuffer> payloads) {
        try {
            GroupHeader group;
            try {
                group = active.write(payloads);
            } catch (IOException refused) {
                ForebayException error = DiskErrors.describe("write to the log file", active.path(), refused);
                active.cutTail();
                throw error;
            }
            return active.commit(group);
        } catch (IOException e) {
            throw outcomeUnknown(stop("could not sync " + active.path(), e));
        }
    }

    private void roll() {
        LogFile next;
        try {
            next = openEmpty(active.nextIndex());
        } catch (IOException e) {
            throw DiskErrors.describe("create the log file", LogFile.pathOf(folder, active.nextIndex()), e);
        }
        files.put(next.firstIndex(), next);
        try {
            disk.syncFolder(folder);
        } catch (IOException e) {
            throw stop("could not sync " + folder, e);
        }
        active.mark(GroupHeader.Kind.CONTINUED);
        active = next;
    }

    private LogFile openEmpty(long firstIndex) throws IOException {
        return new LogFile(disk, LogFile.pathOf(folder, firstIndex), firstIndex, firstIndex, 0);
    }

    void read(LogAddress entry, int offset, ByteBuffer into) {
        reading.readLock().lock();
        try {
            Map.Entry<Long, LogFile> holder = files.floorEntry(entry.index());
            if (holder == null) {
                throw new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "Entry %d of the log in %s was discarded".formatted(entry.index(), folder));
            }
            try {
                holder.getValue().read(entry.position() + offset, into);
            } catch (IOException e) {
                throw DiskErrors.describe("read the log file", holder.getValue().path(), e);
            }
        } finally {
            reading.readLock().unlock();
        }
    }

    /** Writes no byte and creates no file, so that it works on a full disk. */
    void discardThrough(long index) {
        discarding.lock();
        try {
            if (failure.get() == null) {
                deleteOlderFiles(index);
                emptyActiveFile(index);
            }
        } finally {
            discarding.unlock();
        }
    }

    /** Oldest first and a sync for each, so that a crash leaves no gap that would look like a lost file. */
    private void deleteOlderFiles(long index) {
        for (LogFile file : files.values()) {
            Long following = files.higherKey(file.firstIndex());
            if (following == null || following - 1 > index || isActive(file)) {
                return;
            }
            forget(file);
            file.close();
            try {
                disk.delete(file.path());
                disk.syncFolder(folder);
            } catch (IOException e) {
                throw stop("could not delete " + file.path(), e);
            }
        }
    }

    private boolean isActive(LogFile file) {
        writing.lock();
        try {
            return file.equals(active);
        } finally {
            writing.unlock();
        }
    }

    /** The empty file's new name keeps the indexes rising. */
    private void emptyActiveFile(long index) {
        writing.lock();
        try {
            if (failure.get() == null && files.size() == 1 && active.end() > 0 && active.nextIndex() - 1 <= index) {
                try (LogFile emptied = active) {
                    forget(emptied);
                    emptied.empty();
                    disk.rename(emptied.path(), LogFile.pathOf(folder, emptied.nextIndex()));
                    disk.syncFolder(folder);
                    active = openEmpty(emptied.nextIndex());
                    files.put(active.firstIndex(), active);
                }
            }
        } catch (IOException e) {
            throw stop("could not empty " + active.path(), e);
        } finally {
            writing.unlock();
        }
    }

    /** On return nobody reads the file. */
    private void forget(LogFile file) {
        reading.writeLock().lock();
        try {
            files.remove(file.firstIndex());
        } finally {
            reading.writeLock().unlock();
        }
    }

    long sizeBytes() {
        return files.values().stream().mapToLong(LogFile::end).sum();
    }

    Optional<ForebayException> failure() {
        return Optional.ofNullable(failure.get());
    }

    /** Refuses every later append, and gives the error for that. */
    ForebayException stop(String why, Throwable cause) {
        ForebayException stopped = new ForebayException(
                ErrorCode.UNAVAILABLE,
                "The log in %s takes no more writes: it %s (%s). Check the disk, then restart the server"
                        .formatted(folder, why, cause.getMessage()),
                cause);
        if (failure.compareAndSet(null, stopped)) {
            LOG.error(stopped.getMessage(), cause instanceof IOException ? null : cause);
        }
        return stopped;
    }

    static ForebayException outcomeUnknown(ForebayException stopped) {
        return new ForebayException(
                ErrorCode.OUTCOME_UNKNOWN,
                "The write may or may not be stored. " + stopped.getMessage(),
                stopped.getCause());
    }

    /** Call it when nothing appends any more. */
    @Override
    public void close() {
        discarding.lock();
        try {
            failure.compareAndSet(null, closed());
            files.values().forEach(LogFile::close);
        } finally {
            discarding.unlock();
        }
    }

    ForebayException closed() {
        return new ForebayException(ErrorCode.UNAVAILABLE, "The log in " + folder + " is closed");
    }
}
