package dev.forebay.lake.rewrite;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.EmbeddedDuckDb;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.index.IndexBuilder;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.MergeSql;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Runs the tasks of rewrites into staged files. Any number of threads may use it at once. */
public final class TaskRunner {
    private final TableContext context;
    private final TableDefinition table;
    private final MergeSql merge;
    private final List<Column> order;

    public TaskRunner(TableContext context) {
        this(context, context.table().sortColumns());
    }

    private TaskRunner(TableContext context, List<Column> order) {
        this.context = context;
        this.order = order;
        table = context.table();
        merge = new MergeSql(table);
    }

    /**
     * A compaction gives a base file even if no row is left, since only a base file ends the slice before it. So does a
     * rescale for the bucket that it splits; a new bucket gets one if it gets a row or a tombstone.
     */
    public List<DataFile> run(Rewrite.Task task, Cancellation cancellation) throws IOException, SQLException {
        if (task.schemaVersion() != 0 && task.schemaVersion() != table.schemaVersion()) {
            return atVersion(task.schemaVersion()).run(task, cancellation);
        }
        try {
            return context.resources().compactionDuckDb().repeatUntilItFits(table.columns(), session -> {
                cancellation.onCancel(session::cancel);
                context.gate().checkNotDropped();
                checkNotCancelled(cancellation);
                try (GroupReader reader = new GroupReader(context)) {
                    return switch (task.kind()) {
                        case COMPACT -> List.of(compact(task, reader, session));
                        case CLUSTER -> List.of(cluster(task, reader, session));
                        case RESCALE -> rescale(task, reader, session);
                        case INDEX -> List.of(new IndexBuilder(context, session, task, cancellation).stage());
                    };
                }
            });
        } catch (SQLException failure) {
            checkNotCancelled(cancellation);
            throw failure;
        }
    }

    /**
     * Deals out the logs that were flushed since a rescale was planned, as at most one log file for each new bucket.
     *
     * @param logsSincePlan by old bucket
     * @param stagedBases what the rescale's tasks gave. A change that loses to their tombstones is left out, since a
     *     stock reader will no longer see the delete.
     */
    public List<DataFile> splitLogs(
            List<FileGroup> logsSincePlan, List<DataFile> stagedBases, int buckets, String instant)
            throws IOException, SQLException {
        List<DataFile> staged = new ArrayList<>();
        // Flushes wait for this, so it does not queue behind other tables' compactions.
        EmbeddedDuckDb duckDb = context.resources().duckDb();
        for (FileGroup group : logsSincePlan) {
            if (!group.logs().isEmpty()) {
                staged.addAll(duckDb.repeatUntilItFits(
                        table.columns(), session -> splitLogs(group, stagedBases, buckets, instant, session)));
            }
        }
        return staged;
    }

    private TaskRunner atVersion(int version) {
        TableDefinition then = FileSchemas.tableAt(table, version);
        return new TaskRunner(
                new TableContext(then, context.folder(), context.gate(), context.resources()),
                order.stream()
                        .flatMap(column -> then.findColumn(column.id()).stream())
                        .toList());
    }

    private List<DataFile> splitLogs(
            FileGroup group, List<DataFile> stagedBases, int buckets, String instant, DuckDbSession session)
            throws IOException, SQLException {
        try (GroupReader reader = new GroupReader(context);
                BucketSplit split = new BucketSplit(context, session, buckets)) {
            Changes logs = reader.logs(List.of(group)).orElseThrow();
            // Every bucket count is a multiple of the shard count, so other shards' tombstones cannot matter.
            List<DataFile> ofShard = stagedBases.stream()
                    .filter(base -> (FileGroup.Id.of(base).bucket() - group.id().bucket()) % table.shards() == 0)
                    .toList();
            Changes winners = merge.standing(logs, logs);
            Optional<Changes> buried =
                    reader.tombstonesOf(ofShard, base -> StagedFiles.tombstonesOf(context.folder(), base));
            if (buried.isPresent()) {
                winners = merge.standing(winners, merge.withKeys(buried.get(), () -> logs.select(table.mergeKey())));
            }
            List<DataFile> staged = new ArrayList<>();
            for (int bucket : split.take(winners)) {
                FileGroup.Id id = FileGroup.Id.ofBucket(group.id().partitionPath(), bucket);
                staged.add(new StagedFiles(context, session).log(id, instant, split.bucket(bucket)));
            }
            return staged;
        }
    }

    private DataFile compact(Rewrite.Task task, GroupReader reader, DuckDbSession session)
            throws IOException, SQLException {
        FileGroup group = groupOf(task);
        return new StagedFiles(context, session)
                .base(group.id(), task.rewrite(), liveRows(group, reader), order, tombstones(group, reader));
    }

    private DataFile cluster(Rewrite.Task task, GroupReader reader, DuckDbSession session)
            throws IOException, SQLException {
        StagedFiles staged = new StagedFiles(context, session);
        return staged.base(
                SortMarks.newSortedId(table, task.partitionPath()),
                staged.now(),
                reader.baseFiles(task.inputs()).orElseGet(Changes::none),
                order,
                Optional.empty());
    }

    private List<DataFile> rescale(Rewrite.Task task, GroupReader reader, DuckDbSession session)
            throws IOException, SQLException {
        FileGroup group = groupOf(task);
        Optional<Changes> tombstones = tombstones(group, reader);
        StagedFiles staged = new StagedFiles(context, session);
        List<DataFile> files = new ArrayList<>();
        try (BucketSplit split = new BucketSplit(context, session, task.buckets())) {
            Set<Integer> buckets = new TreeSet<>(split.take(
                    GroupReader.union(List.of(Optional.of(liveRows(group, reader)), tombstones))
                            .orElseThrow()));
            buckets.add(group.id().bucket());
            for (int bucket : buckets) {
                Changes changes = split.bucket(bucket);
                files.add(staged.base(
                        FileGroup.Id.ofBucket(task.partitionPath(), bucket),
                        staged.now(),
                        changes.rows(),
                        order,
                        tombstones.map(any -> changes.deletes())));
            }
        }
        return files;
    }

    private Changes liveRows(FileGroup group, GroupReader reader) throws IOException {
        List<FileGroup> input = List.of(group);
        Optional<Changes> base = reader.bases(input);
        Optional<Changes> logs = reader.logs(input);
        return logs.isEmpty()
                ? base.orElseGet(Changes::none)
                : merge.liveRows(base, List.of(logs.get()), reader.tombstones(input));
    }

    /** With no ordering column any later change beats a delete, so none needs keeping. */
    private Optional<Changes> tombstones(FileGroup group, GroupReader reader) throws IOException {
        if (table.orderingColumn().isEmpty() || !(group.hasTombstones() || group.hasLogDeletes())) {
            return Optional.empty();
        }
        Changes all = reader.everything(List.of(group)).orElseThrow();
        Changes deletes = all.deletes();
        String oldestKept = InstantTimes.before(
                context.resources().clock().instant(), table.options().tombstoneRetention());
        return Optional.of(merge.standing(deletes, merge.withKeys(all, () -> deletes.select(table.mergeKey())))
                .where(
                        SqlText.name(MetaColumns.COMMIT_TIME) + " >= " + SqlText.literal(oldestKept),
                        List.of(MetaColumns.COMMIT_TIME)));
    }

    private static FileGroup groupOf(Rewrite.Task task) {
        List<DataFile> inputs = task.inputs();
        return new FileGroup(
                FileGroup.Id.of(inputs.get(0)),
                inputs.stream().filter(file -> !file.isLog()).findFirst().orElse(null),
                inputs.stream().filter(DataFile::isLog).toList());
    }

    private void checkNotCancelled(Cancellation cancellation) {
        if (cancellation.isCancelled()) {
            throw new ForebayException(ErrorCode.CANCELLED, "The rewrite of table " + table.name() + " was cancelled");
        }
    }
}
