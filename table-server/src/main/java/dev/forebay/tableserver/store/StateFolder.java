package dev.forebay.tableserver.store;

import dev.forebay.disk.DiskErrors;
import dev.forebay.model.table.TableId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A local folder with one for each table that has something to keep there. */
public record StateFolder(Path root) {
    public Path of(TableId table) {
        return root.resolve(table.toString());
    }

    public boolean has(TableId table) {
        return Files.isDirectory(of(table));
    }

    public void removeAllBut(Predicate<TableId> wanted) {
        removeAllIn(root, name -> !name.matches("\\d{1,18}") || !wanted.test(new TableId(Long.parseLong(name))));
    }

    public static void removeAllIn(Path folder, Predicate<String> unwanted) {
        if (Files.isDirectory(folder)) {
            try (Stream<Path> found = Files.list(folder)) {
                found.filter(path -> unwanted.test(path.getFileName().toString()))
                        .toList()
                        .forEach(Stores::remove);
            } catch (IOException failure) {
                throw DiskErrors.describe("list", folder, failure);
            }
        }
    }
}
