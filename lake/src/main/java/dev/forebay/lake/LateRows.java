package dev.forebay.lake;

import dev.forebay.model.table.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Keeps out of one bucket's new log file the losing changes that a stock reader would let win. */
final class LateRows implements AutoCloseable {
    private final TableContext context;
    private final MergeSql merge;
    private final Optional<Commits.Plan> compaction;
    private final CommittedState committed;
    private final TableState state;
    private final FileGroup group;
    private final GroupReader reader;

    LateRows(TableContext context, Commits commits, FileGroup.Id id) throws IOException {
        this.context = context;
        merge = new MergeSql(context.table());
        // In this order, a compaction that completes in between shows as pending or as done, and is never missed.
        compaction = commits.pendingCompaction().filter(plan -> plan.groups().contains(id));
        committed = commits.state();
        state = committed.pin();
        group = state.group(id);
        reader = new GroupReader(context);
    }

    /** Leaves out what loses to a delete that is gone from Hudi's files, or will be when a compaction completes. */
    Changes withoutBuried(Changes changes) throws IOException {
        if (context.table().orderingColumn().isEmpty()) {
            return changes;
        }
        List<FileGroup> compacting = compaction.stream()
                .map(plan -> group.before(plan.instant()).withLogs(log -> log.deletes() > 0))
                .toList();
        return GroupReader.union(List.of(
                        reader.tombstones(List.of(group)),
                        reader.logs(compacting).map(Changes::deletes)))
                .map(deletes -> merge.standing(changes, deletes))
                .orElse(changes);
    }

    /**
     * Hudi takes a delete whose ordering value is the 32-bit integer 0 for one that has none: it beats every earlier
     * change, and loses to every later one. That is right as long as the changes concerned are true winners.
     *
     * @param draft the Parquet of the new log file
     * @param earlier the files that this flush has written to the bucket before
     * @return the draft's winners, if it may hold such a change
     */
    Optional<Changes> forZeroOrdering(DuckDbSession session, Path draft, boolean hasDeletes, List<DataFile> earlier)
            throws IOException, SQLException {
        Optional<Column> ordering = context.table()
                .orderingColumn()
                .filter(column -> TypeForm.STORED.nameOf(column.type()).equals("INTEGER"));
        FileGroup before = earlier.stream().reduce(group, FileGroup::plusLog, (left, right) -> right);
        if (ordering.isEmpty() || !(hasDeletes || before.hasLogDeletes())) {
            return Optional.empty();
        }
        String value = SqlText.name(ordering.get());
        String concerned = "(%s AND %s = 0)".formatted(MetaColumns.DELETED, value)
                + (before.hasLogDeletes() ? " OR " + value + " < 0" : "");
        String source = SqlText.readParquet(draft);
        if (session.number("SELECT count(*) FROM %s WHERE %s".formatted(source, concerned)) == 0) {
            return Optional.empty();
        }
        Changes drafted = Changes.from(source, SqlText::name, MetaColumns.DELETED, "0");
        Supplier<String> keys = () -> drafted.select(context.table().primaryKey());
        return reader.everything(List.of(before)).map(all -> merge.standing(drafted, merge.withKeys(all, keys)));
    }

    @Override
    public void close() {
        reader.close();
        committed.unpin(state);
    }
}
