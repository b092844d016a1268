package dev.forebay.lake.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.WarehouseCatalog;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The warehouse's catalog as one folder, with a small file for each database and table. */
public final class CatalogFolder implements WarehouseCatalog {
    private static final int VERSION = 1;
    private static final String TABLE = "table";
    private static final String SEALED = "sealed";
    private static final String DATABASE = "database";
    private static final Pattern USED = Pattern.compile("used-(\\d{1,18})");

    private final DurableFiles files;
    private final Path folder;

    private interface Step<T> {
        T run() throws IOException;
    }

    public CatalogFolder(DurableFiles files, Path warehouse) {
        this.files = files;
        folder = warehouse.resolve(".forebay").resolve("catalog");
    }

    @Override
    public void keep(TableDefinition table) {
        keep(TABLE, fileOf(TABLE, table), LakeJson.write(DefinitionJson.write(table)));
    }

    @Override
    public void keepSealed(TableDefinition table, byte[] state) {
        keep(SEALED, fileOf(SEALED, table), state);
    }

    @Override
    public Optional<byte[]> sealed(TableDefinition table) {
        return read(SEALED, fileOf(SEALED, table));
    }

    @Override
    public void removeSealed(TableDefinition table) {
        delete(List.of(fileOf(SEALED, table)));
    }

    @Override
    public void remove(TableDefinition table) {
        List<Path> gone = new ArrayList<>(List.of(fileOf(TABLE, table), fileOf(SEALED, table)));
        List<Long> used = usedIds(names());
        if (used.stream().allMatch(id -> id < table.id().value())) {
            keep("used id", folder.resolve("used-" + table.id()), new byte[0]);
            used.forEach(id -> gone.add(folder.resolve("used-" + id)));
        }
        delete(gone);
    }

    @Override
    public void keepDatabase(String name) {
        keep(DATABASE, databaseFile(name), LakeJson.write(name));
    }

    @Override
    public void removeDatabase(String name) {
        delete(List.of(databaseFile(name)));
    }

    @Override
    public Contents read() {
        List<String> names = names();
        List<TableDefinition> tables = all(TABLE, names)
                .map(json -> DefinitionJson.read(LakeJson.read(json, JsonNode.class)))
                .toList();
        long lastId = Stream.concat(
                        usedIds(names).stream(),
                        tables.stream().map(table -> table.id().value()))
                .reduce(0L, Math::max);
        return new Contents(
                all(DATABASE, names)
                        .map(json -> LakeJson.read(json, String.class))
                        .toList(),
                tables,
                lastId);
    }

    @Override
    public String location(TableDefinition table) {
        return fileOf(TABLE, table).toString();
    }

    private Stream<byte[]> all(String kind, List<String> names) {
        return names.stream()
                .filter(name -> name.startsWith(kind + "-"))
                .flatMap(name -> read(kind, folder.resolve(name)).stream());
    }

    private static List<Long> usedIds(List<String> names) {
        return names.stream()
                .map(USED::matcher)
                .filter(Matcher::matches)
                .map(used -> Long.valueOf(used.group(1)))
                .toList();
    }

    private void keep(String kind, Path file, byte[] payload) {
        if (!holds(kind, file, payload)) {
            call(() -> {
                files.disk().createFolders(folder);
                return folder;
            });
            CheckedFile.write(files.disk(), file, kind + " record", VERSION, payload);
        }
    }

    /** A damaged record is simply written again. */
    private boolean holds(String kind, Path file, byte[] payload) {
        try {
            return read(kind, file)
                    .filter(stored -> Arrays.equals(stored, payload))
                    .isPresent();
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CORRUPT_DATA) {
                throw failure;
            }
            return false;
        }
    }

    private Optional<byte[]> read(String kind, Path file) {
        return CheckedFile.read(files.disk(), file, kind + " record", VERSION);
    }

    private List<String> names() {
        return call(() -> files.names(folder));
    }

    private void delete(List<Path> paths) {
        call(() -> {
            files.delete(paths);
            return paths;
        });
    }

    /** With the name, since a new data folder over an old warehouse gives the same ids to other tables. */
    private Path fileOf(String kind, TableDefinition table) {
        return folder.resolve(
                kind + "-" + table.id() + "-" + digest(table.name().toSql()));
    }

    private Path databaseFile(String name) {
        return folder.resolve(DATABASE + "-" + digest(name));
    }

    private static UUID digest(String name) {
        return UUID.nameUUIDFromBytes(Names.fold(name).getBytes(UTF_8));
    }

    private <T> T call(Step<T> step) {
        try {
            return step.run();
        } catch (IOException failure) {
            throw DiskErrors.describe("use the warehouse's catalog in", folder, failure);
        }
    }
}
