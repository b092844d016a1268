package dev.forebay.lake.storage;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import dev.forebay.disk.UriPath;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What HDFS and S3 have in common: files are written whole, nothing needs a sync, and any request may get no answer. */
abstract class RemoteDisk implements Disk, Closeable {
    private static final Duration REST = Duration.ofSeconds(2);

    private final Duration timeout;
    private volatile @Nullable Silence silence;

    /** One exchange with the storage. */
    interface Request<T> {
        T send() throws IOException;
    }

    /** The last request that failed only after a long wait. */
    private record Silence(long atNanos, IOException failure) {}

    RemoteDisk(Duration timeout) {
        this.timeout = timeout;
    }

    @Override
    public final DiskFile open(Path file) throws IOException {
        throw new IOException(file + " can only be written whole");
    }

    @Override
    public final void syncFolder(Path folder) {}

    @Override
    public final List<Path> list(Path folder) throws IOException {
        return listStatus(folder).stream().map(FileStatus::path).toList();
    }

    @Override
    public abstract List<FileStatus> listStatus(Path folder) throws IOException;

    /** What the client's library threw, in one line for users. A missing file gives a {@link NoSuchFileException}. */
    abstract IOException explain(Path path, Exception failure);

    /**
     * After a request has waited in vain, the next ones fail at once for a moment. Otherwise the cleaning up after a
     * failure, or a shutdown, would wait out the timeout once for each of its steps.
     */
    final <T> T call(Path path, Request<T> request) throws IOException {
        long start = System.nanoTime();
        Silence last = silence;
        if (last != null && start - last.atNanos() < REST.toNanos()) {
            throw new IOException(last.failure().getMessage(), last.failure());
        }
        try {
            return request.send();
        } catch (IOException | RuntimeException thrown) {
            IOException failure = explain(path, thrown);
            long end = System.nanoTime();
            if (end - start >= timeout.toNanos() && !(failure instanceof NoSuchFileException)) {
                silence = new Silence(end, failure);
            }
            throw failure;
        }
    }

    /** Runs {@code undo} after a failure, which it does not hide. */
    static void cleanUp(Exception failure, Closeable undo) {
        try {
            undo.close();
        } catch (IOException alsoFailed) {
            failure.addSuppressed(alsoFailed);
        }
    }

    static String keyOf(Path path) {
        return ((UriPath) path).key();
    }

    static String firstLine(Throwable failure) {
        String message = failure.getMessage();
        return message == null
                ? failure.toString()
                : message.lines().findFirst().orElse(failure.toString());
    }
}
