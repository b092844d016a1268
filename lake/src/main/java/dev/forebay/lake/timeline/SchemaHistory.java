package dev.forebay.lake.timeline;

import dev.forebay.lake.layout.Checksums;
import dev.forebay.lake.layout.InternalSchemas;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Tells Hudi of a table's schemas. It heeds only the history file of a commit on the active timeline, and a stock
 * writer may leave a stale one. So once a table needs a history, every flush writes it.
 */
final class SchemaHistory {
    private final DurableFiles files;
    private final Path folder;

    SchemaHistory(TableContext context) {
        files = context.files();
        folder = context.folder().hoodie().resolve(".schema");
    }

    /** @param table has the intent's schema version, or a later one */
    static Map<String, String> commitMetadata(TableDefinition table, TableState before, Intent.Pending pending) {
        int version = pending.intent().schemaVersion();
        String since = before.progress().schemas().getOrDefault(version, pending.instant());
        return InternalSchemas.commitMetadata(table.atVersion(version), since);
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
