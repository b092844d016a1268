package dev.forebay.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.LocalDisk;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.Storage;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The line of text by which a data folder remembers its warehouse. The two hold one state between them, so with
 * another warehouse, rows would seem lost. One inside the folder is recorded by a relative path, and moves with it.
 */
public final class WarehouseRecord {
    private static final String FILE_NAME = "warehouse-location";
    private static final List<String> LOG_FOLDERS = List.of("master", "table-server", "replicas");

    private WarehouseRecord() {}

    /** Empty for a folder that has not been used. */
    public static Optional<Path> read(Path data) {
        return read(new LocalDisk(), data);
    }

    /** Refuses any warehouse but the one on record. A folder with no log is not bound yet, so a typo can be corrected. */
    static void check(Disk disk, Path data, Path warehouse) {
        Path recorded = read(disk, data).orElse(warehouse);
        if (!recorded.equals(warehouse) && holdsLogs(disk, data)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The data folder %s belongs with the warehouse %s, not %s. If you have moved the warehouse, write its new place into %s"
                            .formatted(data, recorded, warehouse, data.resolve(FILE_NAME)));
        }
    }

    static boolean names(Disk disk, Path data, Path warehouse) {
        return read(disk, data).equals(Optional.of(warehouse));
    }

    /** Records a warehouse that has been checked. */
    static void keep(Disk disk, Path data, Path warehouse) {
        if (!names(disk, data, warehouse)) {
            String text = warehouse.startsWith(data) ? "./" + data.relativize(warehouse) : warehouse.toString();
            try {
                new DurableFiles(disk).replace(data.resolve(FILE_NAME), (text + "\n").getBytes(UTF_8));
            } catch (IOException failure) {
                throw DiskErrors.describe("write", data.resolve(FILE_NAME), failure);
            }
        }
    }

    private static boolean holdsLogs(Disk disk, Path data) {
        try {
            for (String name : LOG_FOLDERS) {
                Path folder = data.resolve(name);
                if (Files.exists(folder) && !disk.list(folder).isEmpty()) {
                    return true;
                }
            }
            return false;
        } catch (IOException failure) {
            throw DiskErrors.describe("list", data, failure);
        }
    }

    private static Optional<Path> read(Disk disk, Path data) {
        Path file = data.resolve(FILE_NAME);
        if (!Files.isDirectory(data)) {
            return Optional.empty();
        }
        try {
            return new DurableFiles(disk)
                    .readIfPresent(file)
                    .map(bytes -> new String(bytes, UTF_8).replaceFirst("[\r\n]+\\z", ""))
                    .map(text -> Storage.path(
                            text.startsWith("./") ? data.resolve(text).toString() : text));
        } catch (IOException failure) {
            throw DiskErrors.describe("read", file, failure);
        }
    }
}
