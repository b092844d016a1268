package dev.forebay.lake.rewrite;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.ChangeStream;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.BufferAllocator;

/** Changes that take rows out of a table by editing its files. They work a file group at a time. */
public final class Removals {
    private static final int FILES_PER_QUERY = 64;

    private Removals() {}

    /** @param unpin runs when the change is closed */
    public static FileChange ofPartitions(TableContext context, TableState state, Set<String> paths, Runnable unpin) {
        TableDefinition table = context.table();
        List<FileGroup> groups = state.groups().values().stream()
                .filter(group -> paths.contains(group.id().partitionPath()))
                .toList();
        List<ChangeStream.Query> deletes = new ArrayList<>();
        if (table.isKeyed()) {
            for (FileGroup group : groups) {
                deletes.add((reader, session) ->
                        reader.everything(List.of(group)).map(all -> forgottenKeys(table, all, group)));
            }
            return new Removal(context, LakeEdit.forgetting(paths), deletes, unpin);
        }
        List<DataFile> files =
                groups.stream().flatMap(group -> group.files().stream()).toList();
        for (int from = 0; from < files.size(); from += FILES_PER_QUERY) {
            List<DataFile> some = files.subList(from, Math.min(files.size(), from + FILES_PER_QUERY));
            deletes.add((reader, session) -> reader.baseFiles(some).map(rows -> asDeletes(table, rows)));
        }
        return new Removal(context, new LakeEdit(0, Set.of(), files, List.of(), null), deletes, unpin);
    }

    /** @param unpin runs when the change is closed, or when this fails */
    public static FileChange ofRows(TableContext context, TableState state, BatchStream rowIds, Runnable unpin) {
        return ofRows(context, doomed -> doomed.take(rowIds, state.files()), unpin);
    }

    /** @param unpin as for {@link #ofRows} */
    public static FileChange ofEqualRows(
            TableContext context, TableState state, BatchStream rows, Set<String> partitions, Runnable unpin) {
        List<DataFile> files = state.files().stream()
                .filter(file -> partitions.contains(file.partitionPath()))
                .toList();
        return ofRows(context, doomed -> doomed.takeEqual(rows, files), unpin);
    }

    /** Gives the files that hold the rows. */
    private interface Finding {
        List<DataFile> find(DoomedRows doomed) throws IOException, SQLException;
    }

    private static FileChange ofRows(TableContext context, Finding finding, Runnable unpin) {
        DoomedRows doomed = new DoomedRows(context);
        Runnable release = () -> {
            doomed.close();
            unpin.run();
        };
        try {
            if (context.table().isKeyed()) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Rows of table " + context.table().name() + " are removed by their keys");
            }
            return context.gate().call("edit", () -> {
                List<DataFile> touched = finding.find(doomed);
                List<DataFile> remainders = new ArrayList<>();
                List<ChangeStream.Query> deletes = new ArrayList<>();
                for (DataFile file : touched) {
                    stageRemainder(context, file, doomed).ifPresent(remainders::add);
                    deletes.add((reader, session) -> reader.baseFiles(List.of(file))
                            .map(rows -> asDeletes(context.table(), doomed.among(file, rows))));
                }
                return new Removal(context, new LakeEdit(0, Set.of(), touched, remainders, null), deletes, release);
            });
        } catch (RuntimeException failure) {
            release.run();
            throw failure;
        }
    }

    private static Optional<DataFile> stageRemainder(TableContext context, DataFile file, DoomedRows doomed)
            throws IOException, SQLException {
        if (doomed.takesAllOf(file)) {
            return Optional.empty();
        }
        // A statement waits for this, so it does not queue behind compactions.
        return context.resources().duckDb().repeatUntilItFits(context.table().columns(), session -> {
            try (GroupReader reader = new GroupReader(context)) {
                StagedFiles staged = new StagedFiles(context, session);
                Changes left =
                        doomed.sparedAmong(file, reader.baseFiles(List.of(file)).orElseThrow());
                return Optional.of(staged.base(
                        SortMarks.newIdLike(context.table(), file), staged.now(), left, List.of(), Optional.empty()));
            }
        });
    }

    private static Changes forgottenKeys(TableDefinition table, Changes all, FileGroup group) {
        List<Column> key = table.mergeKey();
        // Only logs can repeat a key.
        String keys = "(SELECT %s%s FROM (%s))"
                .formatted(group.logs().isEmpty() ? "" : "DISTINCT ", SqlText.names(key), all.select(key));
        return Changes.from(
                keys, column -> key.contains(column) ? SqlText.name(column) : Changes.nullOf(column), "true", "0");
    }

    private static Changes asDeletes(TableDefinition table, Changes rows) {
        return columns -> Changes.from(
                        "(" + rows.select(Changes.including(columns, List.of(MetaColumns.RECORD_KEY))) + ")",
                        SqlText::name,
                        "true",
                        RowIds.shardSql(table))
                .select(columns);
    }

    private record Removal(
            TableContext context,
            LakeEdit edit,
            List<ChangeStream.Query> deletes,
            Runnable release,
            AtomicBoolean closed)
            implements FileChange {
        Removal(TableContext context, LakeEdit edit, List<ChangeStream.Query> deletes, Runnable release) {
            this(context, edit, deletes, release, new AtomicBoolean());
        }

        @Override
        public BatchStream settled(BufferAllocator allocator) {
            ChangeStream stream = emptyStream(allocator);
            edit.removedFiles().forEach(stream::makeRoomFor);
            deletes.forEach(stream::add);
            return stream;
        }

        @Override
        public BatchStream toFlush(BufferAllocator allocator) {
            return emptyStream(allocator);
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true)) {
                release.run();
            }
        }

        private ChangeStream emptyStream(BufferAllocator allocator) {
            return new ChangeStream(
                    context, context.resources().duckDb(), context.table().columns(), allocator);
        }
    }
}
