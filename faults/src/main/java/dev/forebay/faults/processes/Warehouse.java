package dev.forebay.faults.processes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** A local warehouse behind a link, which stands for the mount point of a shared file system. */
public final class Warehouse {
    private final Path link;
    private final Path mounted;
    private final Path plainFile;

    Warehouse(Path folder) throws IOException {
        link = folder.resolve("mount");
        mounted = Files.createDirectories(folder.resolve("storage"));
        plainFile = Files.createFile(folder.resolve("no-storage"));
        start();
    }

    Path location() {
        return link.resolve("warehouse");
    }

    /** From now on no path in it can be opened, listed or made. */
    public void stop() {
        pointAt(plainFile);
    }

    public void start() {
        pointAt(mounted);
    }

    /** In one step, since a node would make a missing folder anew. */
    private void pointAt(Path target) {
        try {
            Path next = Files.createSymbolicLink(link.resolveSibling("mount.new"), target);
            Files.move(next, link, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
