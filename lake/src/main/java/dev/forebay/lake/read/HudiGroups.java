package dev.forebay.lake.read;

import dev.forebay.disk.DiskFile;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeGroups;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.index.Hits;
import dev.forebay.lake.index.IndexFolder;
import dev.forebay.lake.index.IndexSearch;
import dev.forebay.lake.index.RowRange;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.Storage;
import dev.forebay.lake.storage.TombstoneEnvelope;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.value.Values;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Names the files of one state's groups by their places in storage. */
final class HudiGroups implements LakeGroups {
    private static final Pattern DATA_FILE =
            Pattern.compile(".*(\\.parquet|\\.tombstones|\\.log\\.\\d+_[\\d-]+)", Pattern.DOTALL);

    private final HudiSnapshot snapshot;
    private final TableContext context;
    private final TableState state;
    private final RowGroups rowGroups;
    private final IndexFolder indexes;

    HudiGroups(
            HudiSnapshot snapshot, TableContext context, TableState state, RowGroups rowGroups, IndexFolder indexes) {
        this.indexes = indexes;
        this.snapshot = snapshot;
        this.context = context;
        this.state = state;
        this.rowGroups = rowGroups;
    }

    @Override
    public List<Group> matching(List<Filter> filters, long splitBytes) {
        List<FileGroup> groups = snapshot.pruned(filters);
        return context.gate().call("read", () -> {
            rowGroups.load(
                    groups.stream()
                            .flatMap(group -> Stream.ofNullable(group.base()))
                            .filter(base -> base.rows() > 0 && !FileSchemas.isForeign(base))
                            .toList(),
                    splitBytes);
            List<Group> described = new ArrayList<>();
            try (GroupReader reader = new GroupReader(context)) {
                Map<DataFile, Hits> found =
                        new IndexSearch(context, indexes, filters).find(groups, reader.lease(), false);
                for (FileGroup group : groups) {
                    Group whole = describe(group, reader, splitBytes);
                    DataFile base = group.base();
                    Hits hits = base == null ? null : found.get(base);
                    described.add(
                            base == null || hits == null || hits.rows() == base.rows()
                                    ? whole
                                    : narrowed(whole, base, hits, splitBytes));
                }
            }
            return described;
        });
    }

    @Override
    public int buckets(String partitionPath) {
        return state.buckets(partitionPath);
    }

    @Override
    public LakeScan scanForeign(String group) {
        return snapshot.scanOf(
                List.of(state.groups().values().stream()
                        .filter(held ->
                                held.base() != null && held.base().path().equals(group))
                        .map(held -> held.withLogs(log -> false))
                        .findFirst()
                        .orElseThrow(() -> new ForebayException(
                                ErrorCode.INVALID_ARGUMENT, "The plan has no file group " + Values.describe(group)))),
                List.of());
    }

    @Override
    public byte[] read(Fetch.OfBytes bytes) {
        Path path = Storage.path(bytes.location());
        if (!path.startsWith(context.folder().root().toAbsolutePath().normalize())
                || !DATA_FILE.matcher(path.toString()).matches()) {
            throw new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "%s is not a data file of table %s"
                            .formatted(
                                    Values.describe(bytes.location()),
                                    context.table().name()));
        }
        return context.gate().call("read", () -> {
            try (DiskFile file = context.files().disk().openToRead(path)) {
                return Envelopes.read(file, bytes.position(), bytes.length()).array();
            } catch (NoSuchFileException | FileNotFoundException gone) {
                throw new ForebayException(
                        ErrorCode.POSITION_EXPIRED,
                        "The file %s of table %s is gone: the read has lost its pin, and outlasted history.retention"
                                .formatted(path, context.table().name()),
                        gone);
            } catch (EOFException cutShort) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA, "The file " + path + " is shorter than it should be", cutShort);
            }
        });
    }

    private Group describe(FileGroup group, GroupReader reader, long splitBytes) throws IOException {
        String partition = group.id().partitionPath();
        int bucket = context.table().isKeyed() ? group.id().bucket() : Group.NO_BUCKET;
        List<StoredFile> logs = group.logs().stream()
                .map(log -> stored(log, reader.envelopeOf(log).header(0).remaining()))
                .toList();
        DataFile base = group.base();
        if (base == null) {
            return new Group(partition, bucket, List.of(), null, Statistics.NONE, null, logs);
        }
        boolean hasRows = base.rows() > 0;
        boolean isForeign = FileSchemas.isForeign(base);
        return new Group(
                partition,
                bucket,
                hasRows && !isForeign ? rowGroups.divide(base, stored(base, 0), splitBytes) : List.of(),
                hasRows && isForeign ? new Sources.Foreign(base.path(), stored(base, 0)) : null,
                hasRows ? new Statistics(base.rows(), base.bytes()) : Statistics.NONE,
                group.hasTombstones() ? tombstonesOf(base) : null,
                logs);
    }

    /** Another writer's file is never divided, so it stays or goes whole. */
    private Group narrowed(Group whole, DataFile base, Hits hits, long splitBytes) throws IOException {
        boolean olderCanWin = context.table().orderingColumn().isPresent();
        if (whole.foreign() != null && (hits.rows() > 0 || olderCanWin)) {
            return whole;
        }
        List<FileRange> parts =
                hits.rows() == 0 ? List.of() : rowGroups.holding(base, stored(base, 0), hits.ranges(), splitBytes);
        FileRange lastPart = null;
        if (olderCanWin && parts.stream().noneMatch(part -> part.firstRow() + part.rows() == base.rows())) {
            List<RowRange> lastRow = List.of(new RowRange(base.rows() - 1, base.rows()));
            lastPart = rowGroups
                    .holding(base, stored(base, 0), lastRow, splitBytes)
                    .get(0);
        }
        Statistics size = parts.stream()
                .map(part -> new Statistics(part.rows(), part.length()))
                .reduce(Statistics.NONE, Statistics::plus);
        return new Group(
                whole.partitionPath(), whole.bucket(), parts, null, size, whole.tombstones(), whole.logs(), lastPart);
    }

    private StoredFile stored(DataFile file, int parquetStart) {
        return new StoredFile(
                location(context.folder().of(file)), file.bytes(), file.rows(), versionOf(file), parquetStart);
    }

    private StoredFile tombstonesOf(DataFile base) {
        return new StoredFile(
                location(context.folder().tombstonesOf(base)),
                0,
                base.deletes(),
                versionOf(base),
                new TombstoneEnvelope().header(0).remaining());
    }

    private int versionOf(DataFile file) {
        return FileSchemas.tableAt(context.table(), file.schemaVersion()).schemaVersion();
    }

    /** Hadoop knows S3 only as s3a. */
    private static String location(Path path) {
        return path.toAbsolutePath().toString().replaceFirst("^s3://", "s3a://");
    }
}
