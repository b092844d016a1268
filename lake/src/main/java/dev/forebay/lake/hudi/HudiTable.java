package dev.forebay.lake.hudi;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.duckdb.EmbeddedDuckDb;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.read.FileRanges;
import dev.forebay.lake.read.HudiSnapshot;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.CommittedState;
import dev.forebay.lake.write.CompactionPolicy;
import dev.forebay.lake.write.Compactor;
import dev.forebay.lake.write.FlushWriter;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Position;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One Hudi table: {@link Commits} keeps its timeline, and {@link FlushWriter} and {@link Compactor} write its files. */
final class HudiTable implements LakeTable {
    /** How long an outside reader may go on with the files that it listed before a compaction. */
    private static final Duration GRACE_PERIOD = Duration.ofMinutes(10);

    private final TableContext context;
    private final TableGate gate;
    private final Commits commits;
    private final FileRanges ranges;
    private final Map<String, FlushWriter> flushes = new ConcurrentHashMap<>();

    HudiTable(TableContext context) {
        this.context = context;
        gate = context.gate();
        commits = new Commits(context);
        ranges = new FileRanges(context);
    }

    @Override
    public String location() {
        return context.folder().root().toString();
    }

    @Override
    public LakeSnapshot pin() {
        return gate.call("read", () -> new HudiSnapshot(context, commits.state(), ranges));
    }

    @Override
    public List<TimelineEntry> timeline() {
        return gate.call("read", commits::timeline);
    }

    @Override
    public String beginFlush() {
        return gate.call("flush", () -> {
            String instant = commits.beginFlush();
            flushes.put(instant, new FlushWriter(context, commits, instant));
            return instant;
        });
    }

    @Override
    public Optional<DataFile> writeFlushFile(
            String instant, List<@Nullable Object> partition, int bucket, BatchStream changes) {
        return gate.call("flush", () -> {
            commits.checkFlushPending(instant);
            FlushWriter writer = flushes.get(instant);
            if (writer == null) {
                throw new ForebayException(
                        ErrorCode.INTERNAL, "The flush at instant " + instant + " began before the last restart");
            }
            return writer.write(partition, bucket, changes);
        });
    }

    @Override
    public void completeFlush(String instant, List<DataFile> files, Position flushed) {
        gate.run("flush", () -> commits.completeFlush(instant, files, flushed));
        flushes.remove(instant);
    }

    @Override
    public void rollBackPendingFlushes() {
        flushes.clear();
        gate.run("roll back a flush of", commits::rollBackPendingFlushes);
    }

    @Override
    public Optional<String> planCompaction(boolean everything) {
        Instant now = context.resources().clock().instant();
        return gate.call(
                "compact", () -> commits.planCompaction(group -> everything || CompactionPolicy.isDue(group, now)));
    }

    @Override
    public List<DataFile> writeCompaction(String instant, Cancellation cancellation) {
        return gate.call("compact", () -> {
            Optional<Commits.Plan> plan = commits.startCompaction(instant);
            TableState state = commits.state().latest();
            if (plan.isPresent()) {
                return compact(plan.get(), state, cancellation);
            }
            return state.files().stream()
                    .filter(file -> FileGroup.instantOf(file).equals(instant))
                    .toList();
        });
    }

    @Override
    public void completeCompaction(String instant, List<DataFile> files) {
        gate.run("compact", () -> commits.completeCompaction(instant, files));
    }

    @Override
    public synchronized void clean() {
        gate.run("clean", () -> {
            removeReplacedFiles();
            commits.archive();
        });
    }

    private List<DataFile> compact(Commits.Plan plan, TableState state, Cancellation cancellation)
            throws IOException, SQLException {
        List<DataFile> files = new ArrayList<>();
        EmbeddedDuckDb duckDb = context.resources().compactionDuckDb();
        try {
            for (FileGroup.Id id : plan.groups()) {
                files.add(duckDb.repeatUntilItFits(context.table().columns(), session -> {
                    cancellation.onCancel(session::cancel);
                    gate.checkNotDropped();
                    checkNotCancelled(cancellation);
                    return new Compactor(context, plan.instant(), session)
                            .compact(state.group(id).before(plan.instant()));
                }));
            }
        } catch (SQLException failure) {
            checkNotCancelled(cancellation);
            throw failure;
        }
        return files;
    }

    private void checkNotCancelled(Cancellation cancellation) {
        if (cancellation.isCancelled()) {
            throw new ForebayException(
                    ErrorCode.CANCELLED,
                    "The compaction of table " + context.table().name() + " was cancelled");
        }
    }

    private void removeReplacedFiles() throws IOException, SQLException {
        CommittedState committed = commits.state();
        String graceStart = InstantTimes.before(context.resources().clock().instant(), GRACE_PERIOD);
        List<TableState.Replaced> unpinned = committed.latest().replaced().stream()
                .takeWhile(replaced -> !committed.isPinnedBefore(replaced.completedAt()))
                .toList();
        List<DataFile> files = new ArrayList<>();
        List<Path> paths = new ArrayList<>();
        String earliestRetained = "";
        for (TableState.Replaced replaced : unpinned) {
            List<Path> own = replaced.files().stream().flatMap(this::pathsOf).toList();
            own.forEach(context.resources().cache()::forget);
            if (replaced.completedAt().compareTo(graceStart) <= 0) {
                files.addAll(replaced.files());
                paths.addAll(own);
                earliestRetained = replaced.compaction();
            }
        }
        if (!files.isEmpty()) {
            context.files().delete(paths);
            commits.recordClean(earliestRetained, files);
        }
    }

    private Stream<Path> pathsOf(DataFile file) {
        TableFolder folder = context.folder();
        boolean hasTombstones = !file.isLog() && file.deletes() > 0;
        return hasTombstones ? Stream.of(folder.of(file), folder.tombstonesOf(file)) : Stream.of(folder.of(file));
    }
}
