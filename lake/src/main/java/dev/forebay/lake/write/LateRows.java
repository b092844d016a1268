package dev.forebay.lake.write;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.HoodieProperties;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.MergeSql;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.CommittedState;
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
     * The true winners among a drafted log file's changes, if a stock reader could misjudge its losers. That costs a
     * look at the whole file group.
     *
     * @param earlier the files that this flush has written to the bucket before
     */
    Optional<Changes> winnersIfNeeded(DuckDbSession session, Path draft, boolean hasDeletes, List<DataFile> earlier)
            throws IOException, SQLException {
        Column ordering = context.table().orderingColumn().orElse(null);
        FileGroup before = earlier.stream().reduce(group, FileGroup::plusLog, (left, right) -> right);
        String source = SqlText.readParquet(draft);
        if (ordering == null
                || (HoodieProperties.stockReadersCanOrderBy(ordering)
                        && !meetsZeroDelete(session, source, ordering, hasDeletes, before.hasLogDeletes()))) {
            return Optional.empty();
        }
        Changes drafted = Changes.from(source, SqlText::name, MetaColumns.DELETED, "0");
        Supplier<String> keys = () -> drafted.select(context.table().primaryKey());
        String couldWin = "%1$s > (SELECT min(%1$s) FROM %2$s)".formatted(SqlText.name(ordering), source);
        return reader.everything(List.of(before))
                .map(all -> merge.standing(drafted, merge.withKeys(all.where(couldWin, List.of(ordering)), keys)));
    }

    /**
     * Hudi takes a delete whose ordering value is the 32-bit integer 0 for one that has none, which beats every earlier
     * change and loses to every later one.
     */
    private static boolean meetsZeroDelete(
            DuckDbSession session, String draft, Column ordering, boolean draftHasDeletes, boolean logsHaveDeletes)
            throws SQLException {
        if (!TypeForm.STORED.nameOf(ordering.type()).equals("INTEGER") || !(draftHasDeletes || logsHaveDeletes)) {
            return false;
        }
        String value = SqlText.name(ordering);
        String concerned = "(%s AND %s = 0)".formatted(MetaColumns.DELETED, value)
                + (logsHaveDeletes ? " OR " + value + " < 0" : "");
        return session.number("SELECT count(*) FROM %s WHERE %s".formatted(draft, concerned)) > 0;
    }

    @Override
    public void close() {
        reader.close();
        committed.unpin(state);
    }
}
