package dev.forebay.lake.write;

import dev.forebay.disk.UriPath;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.AvroSchemas;
import dev.forebay.lake.layout.Edits;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.DataFileLayout;
import dev.forebay.lake.storage.Envelope;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.LogBlockEnvelope;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.Intent;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Writes the files of one pending flush. Several threads may write at once, each to a bucket of its own. */
public final class FlushWriter {
    private final TableContext context;
    private final TableDefinition table;
    private final Commits commits;
    private final String instant;
    private final Map<FileGroup.Id, Integer> versions = new ConcurrentHashMap<>();
    private final Map<FileGroup.Id, FileGroup> written = new ConcurrentHashMap<>();
    private final List<LakeEdit> edits;
    private final InstantFiles files;
    private final Envelope envelope;
    private @Nullable PartitionSizing sizing;

    private @Nullable TableState edited;

    public FlushWriter(TableContext context, Commits commits, Intent.Pending flush) {
        this.context = context;
        this.commits = commits;
        instant = flush.instant();
        edits = flush.intent().edits();
        table = context.table();
        files = new InstantFiles(context, instant);
        envelope = new LogBlockEnvelope(instant, AvroSchemas.ofLogBlock(table));
    }

    public int buckets(List<@Nullable Object> partition) throws IOException, SQLException {
        return table.isKeyed() ? sizing().buckets(new PartitionPaths(table).of(partition)) : table.shards();
    }

    public List<DataFile> writeEditFiles() throws IOException, SQLException {
        TableState state = commits.latest();
        if (table.isKeyed()) {
            return files.emptyBases(Edits.groupsToEmpty(state, edits));
        }
        List<DataFile> placed = new ArrayList<>();
        for (DataFile staged : Edits.filesToPlace(table, state, edits)) {
            placed.add(files.copy(staged));
        }
        return placed;
    }

    public Optional<DataFile> write(List<@Nullable Object> partition, int bucket, BatchStream changes)
            throws IOException, SQLException {
        String partitionPath = new PartitionPaths(table).of(partition);
        try (FlushFeed feed = new FlushFeed(table, bucket, changes)) {
            try {
                return table.isKeyed()
                        ? writeLog(FileGroup.Id.ofBucket(partitionPath, bucket), feed)
                        : writeBase(partitionPath, bucket, feed);
            } catch (SQLException failure) {
                feed.rethrowFailure();
                throw failure;
            }
        }
    }

    private Optional<DataFile> writeBase(String partitionPath, int shard, FlushFeed feed)
            throws IOException, SQLException {
        if (feed.isEmpty()) {
            return Optional.empty();
        }
        FileGroup.Id id = new FileGroup.Id(partitionPath, UUID.randomUUID() + "-0");
        String path = id.basePath(instant);
        Map<Column, String> meta = metaValues(id, shard, FileGroup.fileName(path));
        Path target = context.folder().root().resolve(path);
        long bytes;
        if (feed.isFlat() && !UriPath.isRemote(target)) {
            bytes = files.store(id, path, sink -> feed.streamTo(sink, meta));
        } else {
            try (DuckDbSession session = session();
                    ParquetCache.Draft draft = draft()) {
                feed.writeTo(draft.path(), meta, session);
                bytes = files.store(id, path, Envelopes.contentOf(draft.path()));
                draft.keepIfRemote(target);
            }
        }
        if (feed.deletes() > 0) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "Table " + table.name() + " has no key, so a delete cannot be flushed");
        }
        return Optional.of(
                new DataFile(partitionPath, id.fileId(), path, false, feed.rows(), 0, bytes, table.schemaVersion()));
    }

    private Optional<DataFile> writeLog(FileGroup.Id id, FlushFeed feed) throws IOException, SQLException {
        try (DuckDbSession session = session();
                ParquetCache.Draft draft = draft()) {
            return writeLog(id, feed, session, draft);
        }
    }

    private Optional<DataFile> writeLog(
            FileGroup.Id id, FlushFeed feed, DuckDbSession session, ParquetCache.Draft draft)
            throws IOException, SQLException {
        Map<Column, String> meta = metaValues(id, id.bucket(), id.fileId());
        long rows;
        boolean asGiven = true;
        try (LateRows late = new LateRows(context, commits, this::withEdits, id)) {
            Optional<Changes> unburied = late.withoutBuried(() -> feed.register(session));
            rows = unburied.isEmpty()
                    ? feed.writeTo(draft.path(), meta, session)
                    : session.writeParquet(DataFileLayout.select(table, unburied.get(), meta), draft.path());
            List<DataFile> earlier =
                    written.getOrDefault(id, FileGroup.empty(id)).logs();
            Optional<Changes> rewritten = late.winnersIfNeeded(session, draft.path(), feed.deletes() > 0, earlier);
            if (rewritten.isPresent()) {
                asGiven = false;
                try (ParquetCache.Draft second = draft()) {
                    rows = session.writeParquet(DataFileLayout.select(table, rewritten.get(), meta), second.path());
                    Files.move(second.path(), draft.path(), StandardCopyOption.REPLACE_EXISTING);
                }
            }
        }
        if (rows == 0) {
            return Optional.empty();
        }
        long deletes = asGiven && (feed.deletes() == 0 || rows == feed.rows())
                ? feed.deletes()
                : session.number("SELECT count(*) FROM %s WHERE %s"
                        .formatted(SqlText.readParquet(draft.path()), MetaColumns.DELETED));
        String path = id.logPath(instant, versions.merge(id, 1, Integer::sum));
        long bytes = files.store(id, path, Envelopes.wrap(envelope, draft.path()));
        DataFile file =
                new DataFile(id.partitionPath(), id.fileId(), path, true, rows, deletes, bytes, table.schemaVersion());
        draft.keepFor(context.folder().of(file));
        written.put(id, written.getOrDefault(id, FileGroup.empty(id)).plusLog(file));
        return Optional.of(file);
    }

    /** Constants cost next to nothing to write. No reader needs the sequence number to differ from row to row. */
    private Map<Column, String> metaValues(FileGroup.Id id, int bucket, String fileName) {
        return Map.of(
                MetaColumns.COMMIT_TIME,
                instant,
                MetaColumns.SEQUENCE_NUMBER,
                instant + "_" + bucket + "_0",
                MetaColumns.PARTITION_PATH,
                id.partitionPath(),
                MetaColumns.FILE_NAME,
                fileName);
    }

    private DuckDbSession session() throws IOException, SQLException {
        return context.resources().duckDb().session(table.columns());
    }

    private ParquetCache.Draft draft() throws IOException {
        return context.resources().cache().draft();
    }

    private synchronized PartitionSizing sizing() throws IOException {
        if (sizing == null) {
            sizing = new PartitionSizing(context, commits, commits.latest(), edits);
        }
        return sizing;
    }

    /** Applies the edits once for each committed state, and not for each file. */
    private synchronized TableState withEdits(TableState state) {
        if (edited == null || !state.asOf().equals(edited.asOf())) {
            edited = Edits.apply(table, state, edits);
        }
        return edited;
    }
}
