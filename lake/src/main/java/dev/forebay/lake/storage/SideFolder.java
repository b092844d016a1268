package dev.forebay.lake.storage;

import dev.forebay.disk.DiskFile;
import dev.forebay.disk.UriPath;
import dev.forebay.lake.SideFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.Lock;

/** Side files as one flat folder. */
public final class SideFolder implements SideFiles {
    private final DurableFiles files;
    private final Path folder;
    private final TableGate gate;
    private boolean swept;

    public SideFolder(DurableFiles files, Path folder, TableGate gate) {
        this.files = files;
        this.folder = folder;
        this.gate = gate;
    }

    @Override
    public void write(String name, Content content) throws IOException {
        Lock held = gate.enter();
        try {
            sweepOnce();
            files.replace(folder.resolve(name), content);
        } finally {
            held.unlock();
        }
    }

    @Override
    public void read(String name, long position, ByteBuffer into) throws IOException {
        try (DiskFile file = files.disk().openToRead(folder.resolve(name))) {
            file.read(position, into);
        }
    }

    @Override
    public boolean isRemote() {
        return UriPath.isRemote(folder);
    }

    @Override
    public List<String> list() throws IOException {
        // What a crash left half written is in no list, and would otherwise outlive a purge.
        sweepOnce();
        return files.names(folder);
    }

    @Override
    public void delete(Collection<String> names) throws IOException {
        files.delete(names.stream().map(folder::resolve).toList());
    }

    @Override
    public void move(String name, SideFiles to, String newName) throws IOException {
        Lock held = gate.enter();
        try {
            files.move(folder.resolve(name), ((SideFolder) to).folder.resolve(newName));
        } finally {
            held.unlock();
        }
    }

    @Override
    public String location(String name) {
        return folder.resolve(name).toString();
    }

    private synchronized void sweepOnce() throws IOException {
        if (!swept) {
            files.deleteUnfinished(folder);
            swept = true;
        }
    }
}
