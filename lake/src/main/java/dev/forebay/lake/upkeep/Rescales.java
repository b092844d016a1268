package dev.forebay.lake.upkeep;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.rewrite.RewritePlans;
import dev.forebay.lake.rewrite.StagedFiles;
import dev.forebay.lake.rewrite.TaskRunner;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.ForeignInstant;
import dev.forebay.lake.timeline.Intent;
import dev.forebay.lake.write.InstantFiles;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans and commits the splitting of a partition's buckets. Every group gets a new base file under its old file id, so
 * none dies for stock writers. The logs that were flushed since the plan are dealt out as logs of the same instant.
 */
public final class Rescales {
    /** A write that is still pending then lands in the old buckets, and we flush its rows again into the new ones. */
    private static final Duration WAIT_FOR_OUTSIDE_WRITES = Duration.ofSeconds(30);

    private final TableContext context;
    private final TableDefinition table;
    private final Commits commits;
    private final Rewrites rewrites;
    private final Patience patience;

    /** Since when a table's rescale has waited for outside writes. */
    public static final class Patience {
        private @Nullable Instant since;

        synchronized boolean isOver(Instant now) {
            since = Objects.requireNonNullElse(since, now);
            return !now.isBefore(since.plus(WAIT_FOR_OUTSIDE_WRITES));
        }

        synchronized void renew() {
            since = null;
        }
    }

    public Rescales(TableContext context, Commits commits, Patience patience) {
        this.context = context;
        this.commits = commits;
        this.patience = patience;
        table = context.table();
        rewrites = new Rewrites(context, commits);
    }

    public Optional<Rewrite> plan(int buckets, Optional<String> partition) throws IOException, SQLException {
        return commits.exclusively(() -> {
            for (String path : partitionsToSplit(commits.latest(), buckets, partition)) {
                List<FileGroup> groups = commits.latest().groupsOf(Set.of(path));
                Rewrite rewrite = RewritePlans.rescale(
                        groups, buckets, context.resources().clock().instant());
                if (!rewrite.tasks().isEmpty()) {
                    return Optional.of(rewrite);
                }
                if (!complete(rewrite, path, buckets, List.of())) {
                    throw rewrites.mustWait("an outside commit has not been flushed");
                }
            }
            if (partition.isEmpty() && commits.latest().bucketCounts().usual() < buckets) {
                commits.locked(() -> {
                    checkNoOutsideWrites();
                    commits.commitBuckets(table, commits.latest().bucketCounts().atLeast(buckets));
                    return buckets;
                });
            }
            patience.renew();
            return Optional.empty();
        });
    }

    /** False if its inputs have changed. */
    public boolean complete(Rewrite rewrite, List<DataFile> staged) throws IOException, SQLException {
        Rewrite.Task task = rewrite.tasks().get(0);
        return complete(rewrite, task.partitionPath(), task.buckets(), staged);
    }

    private boolean complete(Rewrite rewrite, String path, int buckets, List<DataFile> staged)
            throws IOException, SQLException {
        List<DataFile> inputs = Rewrites.inputsOf(rewrite);
        Set<DataFile> planned = Set.copyOf(inputs);
        TableState state = commits.latest();
        List<FileGroup> groups = state.groupsOf(Set.of(path));
        if (state.buckets(path) >= buckets
                || groups.stream()
                        .anyMatch(group ->
                                group.withLogs(log -> false).holdsChanges() && !planned.contains(group.base()))) {
            return false;
        }
        rewrites.checkCovers(
                groups.stream().map(group -> group.withLogs(planned::contains)).toList(), staged, rewrite.id());
        Intent.Pending pending = commits.locked(() -> {
                    checkNoOutsideWrites();
                    return rewrites.begin(inputs, staged);
                })
                .orElse(null);
        if (pending == null) {
            return false;
        }
        TableContext inForce = context.atVersion(state.schemaVersion());
        List<FileGroup> late = groups.stream()
                .map(group -> new FileGroup(
                        group.id(),
                        null,
                        group.withLogs(log -> !planned.contains(log)).logs()))
                .toList();
        InstantFiles files = new InstantFiles(inForce, pending.instant());
        List<DataFile> written = new ArrayList<>();
        if (!areThere(staged)) {
            return false;
        }
        List<DataFile> logs = new TaskRunner(inForce).splitLogs(late, staged, buckets, pending.instant());
        if (!Rewrites.moveAll(files, staged, written) || !Rewrites.moveAll(files, logs, written)) {
            return false;
        }
        written.addAll(files.emptyBases(Rewrites.without(groups, written)));
        return commits.locked(() -> {
            TableState latest = commits.latest();
            boolean hidesOutside = commits.waiting(latest).stream()
                    .anyMatch(outside -> requireNonNull(outside.completedAt()).compareTo(pending.instant()) <= 0);
            if (hidesOutside || !latest.groupsOf(Set.of(path)).equals(groups)) {
                return false;
            }
            BucketCounts counts = latest.bucketCounts().with(path, buckets);
            commits.complete(table, pending, Rewrites.replacing(groups, written, counts, rewrite.id()), written);
            return true;
        });
    }

    private boolean areThere(List<DataFile> staged) throws IOException {
        for (DataFile file : staged) {
            Path first = file.deletes() > 0
                    ? StagedFiles.tombstonesOf(context.folder(), file)
                    : context.folder().of(file);
            if (context.files().status(first).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private void checkNoOutsideWrites() throws IOException {
        rewrites.checkNothingUnflushed();
        List<ForeignInstant> pending = commits.pendingOutside();
        if (!pending.isEmpty() && !patience.isOver(context.resources().clock().instant())) {
            throw rewrites.mustWait("the outside write " + pending.get(0).time() + " is pending");
        }
    }

    /** Refuses the whole rescale if any partition cannot be split so. */
    private List<String> partitionsToSplit(TableState state, int buckets, Optional<String> partition) {
        if (!table.isKeyed()) {
            throw refusal("it has no primary key, and so no buckets");
        }
        if (buckets < 1 || buckets > TableOptions.MAX_BUCKETS) {
            throw refusal("the bucket count must be from 1 to %d, not %d".formatted(TableOptions.MAX_BUCKETS, buckets));
        }
        Set<String> paths = state.groups().keySet().stream()
                .map(FileGroup.Id::partitionPath)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (partition.isPresent() && !paths.contains(partition.get())) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table %s has no partition '%s'".formatted(table.name(), partition.get()));
        }
        checkMultiple(
                buckets,
                partition.map(state::buckets).orElse(state.bucketCounts().usual()));
        List<String> fewer = partition.map(Set::of).orElse(paths).stream()
                .filter(path -> state.buckets(path) < buckets)
                .toList();
        fewer.forEach(path -> checkMultiple(buckets, state.buckets(path)));
        return fewer;
    }

    private void checkMultiple(int buckets, int present) {
        if (buckets % present != 0) {
            throw refusal("buckets can only be split, and %d is not a multiple of the present %d"
                    .formatted(buckets, present));
        }
    }

    private ForebayException refusal(String reason) {
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT, "Cannot rescale table %s: %s".formatted(table.name(), reason));
    }
}
