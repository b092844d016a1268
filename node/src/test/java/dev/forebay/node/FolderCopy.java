package dev.forebay.node;

import dev.forebay.tableserver.store.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Makes one folder what another is, or absent if that is. */
final class FolderCopy {
    private FolderCopy() {}

    static void replace(Path from, Path to) throws IOException {
        Stores.remove(to);
        if (Files.exists(from)) {
            try (Stream<Path> files = Files.walk(from)) {
                for (Path file : files.toList()) {
                    Files.copy(file, to.resolve(from.relativize(file)));
                }
            }
        }
    }
}
