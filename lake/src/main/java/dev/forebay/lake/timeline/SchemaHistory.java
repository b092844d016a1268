package dev.forebay.lake.timeline;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.Checksums;
import dev.forebay.lake.layout.Commit;
import dev.forebay.lake.layout.FileDelta;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InternalSchemas;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells Hudi of a table's schemas. It heeds only the history file of a commit on the active timeline, and a stock
 * writer may leave a stale one. So once a table needs a history, every flush writes it.
 */
public final class SchemaHistory {
    private final DurableFiles files;
    private final Path folder;

    SchemaHistory(TableContext context) {
        files = context.files();
        folder = context.folder().hoodie().resolve(".schema");
    }

    /** Whether Hudi has yet to be told of this definition, or that its files no longer need ids. Any flush does both. */
    public static boolean isBehind(TableDefinition table, TableState state) {
        return state.schemaVersion() < table.schemaVersion()
                || (state.schemaVersion() == table.schemaVersion()
                        && state.progress().readById()
                        && !needsIds(table, state, FileDelta.NONE));
    }

    /**
     * Whether a reader that went by names would misread a file, once the state has these changes. Ids are given only for that
     * long, since Spark fails to count the rows of a partitioned table that has them.
     */
    static boolean needsIds(TableDefinition table, TableState state, FileDelta changes) {
        if (!InternalSchemas.areNeeded(table)) {
            return false;
        }
        return state.live().after(changes).groups().values().stream()
                .flatMap(group -> Stream.concat(
                        group.files().stream().filter(file -> file.rows() > 0).map(DataFile::schemaVersion),
                        group.outside().stream().map(file -> state.schemaVersionAt(FileGroup.instantOf(file)))))
                .distinct()
                .anyMatch(version -> FileSchemas.needsReaderOption(table, version));
    }

    /** @param table has the intent's schema version, or a later one */
    static Map<String, String> commitMetadata(
            TableDefinition table, TableState before, Intent.Pending pending, Commit commit) {
        int version = pending.intent().schemaVersion();
        String since = before.progress().schemas().getOrDefault(version, pending.instant());
        boolean readById = commit.flush() == null
                ? before.progress().readById()
                : commit.flush().readById();
        return InternalSchemas.commitMetadata(table.atVersion(version), since, readById);
    }

    /** In place, since a stock writer fails on any temporary name in the folder. */
    void write(TableDefinition table, TableState.Progress after) throws IOException {
        TableDefinition told = table.atVersion(after.schemas().lastKey());
        if (InternalSchemas.areNeeded(told)) {
            byte[] history = InternalSchemas.history(told, after.schemas());
            files.write(
                    folder.resolve(after.lastFlush() + ".schemacommit"), sink -> sink.write(ByteBuffer.wrap(history)));
        }
    }

    /** Removes the files of these instants, whoever wrote them. */
    void remove(Predicate<String> instants) throws IOException {
        List<Path> gone = files.names(folder).stream()
                .filter(name -> !name.startsWith(".") && instants.test(name.split("[_.]", -1)[0]))
                .map(folder::resolve)
                .toList();
        files.delete(Checksums.along(gone));
    }
}
