package dev.forebay.lake.storage;

import dev.forebay.disk.AtomicFile;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.UriPath;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A folder through which all of one owner's changes pass: a new file is renamed out of it, and an old one into it. The
 * next owner removes it before it reads anything. So however long this one pauses after it has confirmed that it is
 * the owner, its rename either comes before all that the next one sees, or fails.
 */
final class OwnerFolder {
    private final Storage storage;
    private final Path root;
    private final Path parent;
    private final Runnable confirm;
    private final Queue<Path> litter = new ConcurrentLinkedQueue<>();
    private volatile boolean tookOver;
    private volatile @Nullable Path own;

    private interface Step {
        void through(Path passing) throws IOException;
    }

    /**
     * @param root the warehouse or the table that it guards
     * @param parent holds the folders of this owner and of those before it, and nothing else
     */
    OwnerFolder(Storage storage, Path root, Path parent, Runnable confirm) {
        this.root = root;
        this.storage = storage;
        this.parent = parent;
        this.confirm = confirm;
    }

    /** After this no earlier owner can change anything. */
    void takeOver() throws IOException {
        if (!tookOver) {
            synchronized (this) {
                if (!tookOver) {
                    // A file system that is not mounted lists nothing, and has the earlier folders again when it
                    // returns.
                    boolean wasMounted = isMounted();
                    List<Path> earlier = storage.list(parent);
                    // After the listing, or it could hold the folder of a later owner.
                    confirm.run();
                    for (Path folder : earlier) {
                        if (!folder.equals(own)) {
                            storage.delete(folder);
                        }
                    }
                    tookOver = wasMounted && isMounted();
                }
            }
        }
    }

    void put(Path file, AtomicFile.Content content) throws IOException {
        pass(passing -> {
            if (UriPath.isRemote(passing)) {
                storage.write(passing, content);
            } else {
                try (DiskFile opened = storage.open(passing)) {
                    content.writeTo(opened);
                    opened.sync();
                }
            }
            publish(passing, file);
        });
    }

    /** A failure can lose the file. */
    void move(Path from, Path to) throws IOException {
        pass(passing -> {
            confirm.run();
            storage.rename(from, passing);
            publish(passing, to);
        });
    }

    void remove(Path path) throws IOException {
        if (storage.status(path).isPresent()) {
            pass(passing -> {
                confirm.run();
                try {
                    storage.rename(path, passing);
                } catch (NoSuchFileException pathOrFolder) {
                    if (storage.status(path).isPresent()) {
                        throw pathOrFolder;
                    }
                }
                storage.delete(passing);
            });
        }
    }

    /** For a table that is given back. Call it while nothing passes. */
    void leaveNoTrace() throws IOException {
        takeOver();
        if (storage.status(parent).isPresent()) {
            confirm.run();
            own = null;
            storage.delete(parent);
        }
    }

    /** A purge must leave no copy, so what a failure left here goes before anything else counts as removed. */
    void removeLitter() throws IOException {
        for (Path left : List.copyOf(litter)) {
            storage.delete(left);
            litter.remove(left);
        }
    }

    private boolean isMounted() throws IOException {
        return UriPath.isRemote(root) || storage.status(root).isPresent();
    }

    private void publish(Path passing, Path file) throws IOException {
        // After the file is there, since HDFS and S3 make its folder anew.
        confirm.run();
        storage.rename(passing, file);
        storage.syncFolder(DurableFiles.folderOf(file));
    }

    private void pass(Step step) throws IOException {
        Path folder = own();
        Path passing = AtomicFile.temporaryFor(folder.resolve(UUID.randomUUID().toString()));
        try {
            step.through(passing);
        } catch (IOException | RuntimeException failure) {
            litter.add(passing);
            RemoteDisk.cleanUp(failure, this::removeLitter);
            if (failure instanceof NoSuchFileException) {
                confirm.run();
                if (storage.status(folder).isEmpty()) {
                    own = null;
                }
            }
            throw failure;
        }
    }

    /** Never under a name that it had before, which would let a rename in that was meant to fail. */
    private Path own() throws IOException {
        takeOver();
        synchronized (this) {
            Path folder = own;
            if (folder == null) {
                folder = parent.resolve(UUID.randomUUID().toString());
                confirm.run();
                storage.createFolders(folder);
                own = folder;
            }
            return folder;
        }
    }
}
