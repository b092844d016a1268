package dev.forebay.lake.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.SideFiles;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.DataFileLayout;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.rewrite.StagedFiles;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts the data files of one pending instant into their partitions, each after its marker. */
public final class InstantFiles {
    public static final String PARTITION_METADATA = ".hoodie_partition_metadata";

    private final TableContext context;
    private final TableDefinition table;
    private final String instant;
    private final Set<String> knownPartitions = new HashSet<>();

    public InstantFiles(TableContext context, String instant) {
        this.context = context;
        this.instant = instant;
        table = context.table();
    }

    /** A base file with no rows hides all that its group held, and keeps the file id alive for stock writers. */
    public List<DataFile> emptyBases(Collection<FileGroup.Id> groups) throws IOException, SQLException {
        List<DataFile> written = new ArrayList<>();
        byte[] content = groups.isEmpty() ? new byte[0] : emptyBase(context);
        for (FileGroup.Id id : groups) {
            String path = id.basePath(instant);
            long bytes = store(id, path, sink -> sink.write(ByteBuffer.wrap(content)));
            written.add(new DataFile(id.partitionPath(), id.fileId(), path, false, 0, 0, bytes, table.schemaVersion()));
        }
        return written;
    }

    public static byte[] emptyBase(TableContext context) throws IOException, SQLException {
        try (DuckDbSession session =
                        context.resources().duckDb().session(context.table().columns());
                ParquetCache.Draft draft = context.resources().cache().draft()) {
            session.writeParquet(DataFileLayout.select(context.table(), Changes.none(), Map.of()), draft.path());
            return Files.readAllBytes(draft.path());
        }
    }

    /** Moves a task's file, with its tombstones. Can be repeated. */
    public DataFile move(DataFile staged) throws IOException {
        DataFile placed = placed(staged, staged.bytes(), staged.schemaVersion());
        prepare(FileGroup.Id.of(placed), placed.path());
        if (!staged.isLog() && staged.deletes() > 0) {
            move(
                    StagedFiles.tombstonesOf(context.folder(), staged),
                    context.folder().tombstonesOf(placed));
        }
        move(context.folder().of(staged), context.folder().of(placed));
        return placed;
    }

    /**
     * Copies an edit's file, which queries go on reading where it is. Stock readers take its columns to be those of
     * this instant, so it is converted if they have changed.
     */
    DataFile copy(DataFile staged) throws IOException, SQLException {
        FileGroup.Id id = FileGroup.Id.of(staged);
        String path = id.basePath(instant);
        if (staged.schemaVersion() == table.schemaVersion()) {
            try (ParquetCache.Lease lease = context.resources().cache().lease()) {
                Path local =
                        lease.readable(context.files().disk(), context.folder().of(staged));
                return placed(staged, store(id, path, Envelopes.contentOf(local)), table.schemaVersion());
            }
        }
        try (GroupReader reader = new GroupReader(context);
                DuckDbSession session = context.resources().duckDb().session(table.columns());
                ParquetCache.Draft draft = context.resources().cache().draft()) {
            Changes rows = reader.baseFiles(List.of(staged)).orElseGet(Changes::none);
            session.writeParquet(DataFileLayout.select(table, rows, Map.of()), draft.path());
            return placed(staged, store(id, path, Envelopes.contentOf(draft.path())), table.schemaVersion());
        }
    }

    /** Gives the file's size. */
    long store(FileGroup.Id id, String path, SideFiles.Content content) throws IOException {
        prepare(id, path);
        return context.files().write(context.folder().root().resolve(path), content);
    }

    private DataFile placed(DataFile staged, long bytes, int schemaVersion) {
        FileGroup.Id id = FileGroup.Id.of(staged);
        String path = staged.isLog() ? id.logPath(instant, 1) : id.basePath(instant);
        return new DataFile(
                id.partitionPath(),
                id.fileId(),
                path,
                staged.isLog(),
                staged.rows(),
                staged.deletes(),
                bytes,
                schemaVersion);
    }

    private void move(Path from, Path to) throws IOException {
        context.files().place(from, to);
        context.resources().cache().moved(from, to);
    }

    private void prepare(FileGroup.Id id, String path) throws IOException {
        new Markers(context).mark(instant, path);
        describePartition(id.partitionPath());
    }

    /** Stock readers pass over a folder that lacks this file. */
    private synchronized void describePartition(String partitionPath) throws IOException {
        Path file = context.folder().root().resolve(PartitionPaths.join(partitionPath, PARTITION_METADATA));
        if (!knownPartitions.contains(partitionPath)
                && context.files().status(file).isEmpty()) {
            String description = "commitTime=" + instant + "\npartitionDepth="
                    + table.partitionColumns().size() + "\n";
            context.files().replace(file, description.getBytes(UTF_8));
        }
        knownPartitions.add(partitionPath);
    }
}
