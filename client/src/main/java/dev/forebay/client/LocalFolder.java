package dev.forebay.client;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A folder of the local file system. */
record LocalFolder(String location) implements FolderAccess.Folder {
    @Override
    public boolean has(String name) {
        return Files.exists(Path.of(location, name));
    }

    @Override
    public void write(String name, List<ByteBuffer> content) throws IOException {
        try (FileChannel file =
                FileChannel.open(Path.of(location, name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            for (ByteBuffer part : content) {
                while (part.hasRemaining()) {
                    file.write(part);
                }
            }
            file.force(true);
        }
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(Path.of(location, name));
    }
}
