package dev.forebay.log.raft;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import dev.forebay.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The machine's disk, which can be made to refuse new files and syncs of folders as a full one would. */
final class FailingDisk implements Disk {
    private final Disk disk = new LocalDisk();
    volatile boolean full;

    @Override
    public DiskFile open(Path file) throws IOException {
        checkRoom();
        return disk.open(file);
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        return disk.openToRead(file);
    }

    @Override
    public boolean createIfAbsent(Path file, byte[] bytes) throws IOException {
        checkRoom();
        return disk.createIfAbsent(file, bytes);
    }

    @Override
    public void createFolders(Path folder) throws IOException {
        disk.createFolders(folder);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        disk.rename(from, to);
    }

    @Override
    public void delete(Path path) throws IOException {
        disk.delete(path);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        checkRoom();
        disk.syncFolder(folder);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        return disk.list(folder);
    }

    @Override
    public Optional<FileStatus> status(Path path) throws IOException {
        return disk.status(path);
    }

    private void checkRoom() throws IOException {
        if (full) {
            throw new IOException("No space left on device");
        }
    }
}
