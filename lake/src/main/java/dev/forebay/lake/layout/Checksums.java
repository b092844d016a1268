package dev.forebay.lake.layout;

import dev.forebay.disk.UriPath;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Hadoop's local file system keeps a hidden checksum file beside each file that a stock writer makes. */
public final class Checksums {
    private Checksums() {}

    public static Path of(Path file) {
        return file.resolveSibling("." + file.getFileName() + ".crc");
    }

    /** The files, each followed by its checksum file where it can have one. */
    public static List<Path> along(Collection<Path> files) {
        return files.stream()
                .flatMap(file -> UriPath.isRemote(file) ? Stream.of(file) : Stream.of(file, of(file)))
                .toList();
    }
}
