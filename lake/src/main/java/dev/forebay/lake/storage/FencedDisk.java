package dev.forebay.lake.storage;

import dev.forebay.disk.AtomicFile;
import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Storage as the owner of a group of tables has it. Once the next owner has read anything, this one changes nothing,
 * so the next finds the tables as after a crash. {@link OwnerFolder} says how.
 *
 * <p>Three things can still come late: an empty folder, Hudi's lock file, and on S3, which cannot rename, the removal
 * of objects that were listed while this was the owner.
 */
public final class FencedDisk implements Disk {
    private final Storage storage;
    private final Path warehouse;
    private final Runnable confirm;
    private final OwnerFolder inWarehouse;
    private final Map<Path, OwnerFolder> byHome = new ConcurrentHashMap<>();

    /** @param confirm throws unless no later owner had begun when it was called */
    public FencedDisk(Storage storage, Path warehouse, int group, Runnable confirm) {
        this.storage = storage;
        this.warehouse = warehouse;
        this.confirm = confirm;
        inWarehouse = new OwnerFolder(
                storage,
                warehouse,
                warehouse.resolve(".forebay").resolve("owners").resolve(Integer.toString(group)),
                confirm);
    }

    public void confirm() {
        confirm.run();
    }

    /** A table outside the warehouse needs a folder of its own, since no rename leaves a file system. */
    public void admit(TableFolder table) {
        if (!table.root().startsWith(warehouse)) {
            Path owners = AtomicFile.temporaryFor(table.hoodie().resolve("forebay-owners"));
            byHome.computeIfAbsent(table.root(), root -> new OwnerFolder(storage, root, owners, confirm));
        }
    }

    /** Shuts earlier owners out of a table that is leaving, since its next owner does not know of them. */
    public void release(TableFolder table) throws IOException {
        inWarehouse.takeOver();
        OwnerFolder atHome = byHome.remove(table.root());
        if (atHome != null) {
            atHome.leaveNoTrace();
        }
    }

    @Override
    public DiskFile open(Path file) throws IOException {
        throw new IOException(file + " can only be written whole");
    }

    @Override
    public void replace(Path file, AtomicFile.Content content) throws IOException {
        passageTo(file).put(file, content);
    }

    @Override
    public void write(Path file, AtomicFile.Content content) throws IOException {
        replace(file, content);
    }

    @Override
    public boolean createIfAbsent(Path file, byte[] bytes) throws IOException {
        passageTo(file);
        confirm.run();
        return storage.createIfAbsent(file, bytes);
    }

    @Override
    public void createFolders(Path folder) throws IOException {
        if (status(folder).isEmpty()) {
            confirm.run();
        }
        storage.createFolders(folder);
    }

    /** For a step that the next owner takes too, so that this one's finds nothing to rename. */
    @Override
    public void rename(Path from, Path to) throws IOException {
        passageTo(to);
        confirm.run();
        storage.rename(from, to);
    }

    /** For a file that no other owner wants. A failure can lose it. */
    void place(Path from, Path to) throws IOException {
        passageTo(to).move(from, to);
    }

    @Override
    public void delete(Path path) throws IOException {
        OwnerFolder passage = passageTo(path);
        passage.removeLitter();
        if (storage.diskOf(path) instanceof S3Disk bucket) {
            bucket.delete(path, confirm);
        } else {
            passage.remove(path);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        storage.syncFolder(folder);
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        passageTo(file);
        return storage.openToRead(file);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        passageTo(folder);
        return storage.list(folder);
    }

    @Override
    public List<FileStatus> listStatus(Path folder) throws IOException {
        passageTo(folder);
        return storage.listStatus(folder);
    }

    @Override
    public Optional<FileStatus> status(Path path) throws IOException {
        passageTo(path);
        return storage.status(path);
    }

    /** Takes it over first. */
    private OwnerFolder passageTo(Path path) throws IOException {
        OwnerFolder found = null;
        if (!path.startsWith(warehouse)) {
            for (Path above = path; found == null && above != null; above = above.getParent()) {
                found = byHome.get(above);
            }
        }
        OwnerFolder passage = found == null ? inWarehouse : found;
        passage.takeOver();
        return passage;
    }
}
