package dev.forebay.lake.upkeep;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.Commit;
import dev.forebay.lake.layout.Edits;
import dev.forebay.lake.layout.FileDelta;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.rewrite.CompactionPolicy;
import dev.forebay.lake.rewrite.RewritePlans;
import dev.forebay.lake.rewrite.StagedFiles;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.ForeignInstant;
import dev.forebay.lake.timeline.Intent;
import dev.forebay.lake.write.InstantFiles;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.jspecify.annotations.Nullable;

/**
 * Plans and commits compactions and clusterings. A base file hides from stock readers every log that completed before
 * its instant, so none is committed while that would hide an outside commit which we have not flushed.
 */
public final class Rewrites {
    private final TableContext context;
    private final TableDefinition table;
    private final Commits commits;

    public Rewrites(TableContext context, Commits commits) {
        this.context = context;
        this.commits = commits;
        table = context.table();
    }

    public Optional<Rewrite> plan(Rewrite.Scope scope) throws IOException, SQLException {
        return commits.exclusively(() -> {
            commits.rollBackAll(Intent.Kind.REARRANGEMENT);
            commits.rollBackInherited();
            for (Intent.Pending compaction : commits.pending(Intent.Kind.COMPACTION)) {
                if (!hasItsInputs(compaction)) {
                    commits.rollBack(compaction.instant());
                }
            }
            Optional<Rewrite> pending = pendingCompaction();
            if (pending.isPresent() || !mayPlan(scope)) {
                return pending;
            }
            TableState state = commits.latest();
            return table.isKeyed()
                    ? planCompaction(state, scope)
                    : RewritePlans.clustering(table, state.groups().values(), scope, now());
        });
    }

    /** False if its inputs have changed. */
    public boolean completeCompaction(String instant, List<DataFile> staged) throws IOException, SQLException {
        Intent.Pending pending =
                commits.pending(Intent.Kind.COMPACTION, instant).orElse(null);
        if (pending == null) {
            new Markers(context).clear(instant);
            return commits.isCompleted(instant);
        }
        List<FileGroup> groups = pending.intent().groups();
        checkCovers(groups, staged, instant);
        if (!commits.exclusively(() -> mayCompact(pending))) {
            return false;
        }
        commits.start(pending);
        InstantFiles files = new InstantFiles(context.atVersion(pending.intent().schemaVersion()), instant);
        List<DataFile> written = new ArrayList<>();
        if (!moveAll(files, staged, written)) {
            return false;
        }
        written.addAll(files.emptyBases(without(groups, written)));
        return commits.locked(() -> {
            boolean valid = mayCompact(pending);
            if (valid) {
                commits.complete(table, pending, replacing(groups, written, null, instant), written);
            }
            return valid;
        });
    }

    /** False if its inputs have changed. */
    public boolean completeClustering(Rewrite rewrite, List<DataFile> staged) throws IOException, SQLException {
        List<DataFile> inputs = inputsOf(rewrite);
        if (rows(inputs) != rows(staged)) {
            throw mismatch(rewrite.id());
        }
        Optional<Intent.Pending> begun = begin(inputs, staged);
        if (begun.isEmpty()) {
            return false;
        }
        List<DataFile> written = new ArrayList<>();
        Commit commit = new Commit(new FileDelta(inputs, written, List.of()), null, null, rewrite.id());
        return moveAll(new InstantFiles(context, begun.get().instant()), staged, written)
                && commits.locked(() -> {
                    // A stock writer that committed meanwhile may have rewritten an input.
                    boolean valid = commits.waiting(commits.latest()).isEmpty();
                    if (valid) {
                        commits.complete(table, begun.get(), commit, written);
                    }
                    return valid;
                });
    }

    /** Takes what is pending of a rewrite off the timeline, and removes its files. */
    public void abandon(Rewrite rewrite, List<DataFile> staged) throws IOException, SQLException {
        if (commits.pending(Intent.Kind.COMPACTION, rewrite.id()).isPresent()) {
            commits.rollBack(rewrite.id());
        }
        if (!staged.isEmpty()) {
            commits.rollBackAll(Intent.Kind.REARRANGEMENT);
        }
        List<Path> paths = staged.stream()
                .filter(Edits::isStaged)
                .flatMap(file -> Stream.of(context.folder().of(file), StagedFiles.tombstonesOf(context.folder(), file)))
                .toList();
        context.files().delete(paths);
        paths.forEach(context.resources().cache()::forget);
    }

    /** Begins the instant of a clustering or a rescale, unless its inputs or the table's columns have changed. */
    Optional<Intent.Pending> begin(List<DataFile> inputs, List<DataFile> staged) throws IOException, SQLException {
        return commits.locked(() -> {
            TableState state = commits.latest();
            if (!inputs.stream()
                            .allMatch(file ->
                                    state.group(FileGroup.Id.of(file)).files().contains(file))
                    || staged.stream().anyMatch(file -> file.schemaVersion() < state.schemaVersion())) {
                return Optional.empty();
            }
            checkNothingUnflushed();
            if (staged.stream().anyMatch(file -> file.schemaVersion() > state.schemaVersion())) {
                throw mustWait("its new columns have not been flushed");
            }
            return Optional.of(commits.beginRearrangement());
        });
    }

    /** False if a staged file is gone, as after a purge or the rollback of an earlier attempt. */
    static boolean moveAll(InstantFiles files, List<DataFile> staged, List<DataFile> placed) throws IOException {
        try {
            for (DataFile file : staged) {
                placed.add(files.move(file));
            }
            return true;
        } catch (NoSuchFileException gone) {
            return false;
        }
    }

    /** The groups that have no base file among {@code written}. */
    static List<FileGroup.Id> without(List<FileGroup> groups, List<DataFile> written) {
        Set<FileGroup.Id> based = written.stream()
                .filter(file -> !file.isLog())
                .map(FileGroup.Id::of)
                .collect(Collectors.toSet());
        return groups.stream()
                .map(FileGroup::id)
                .filter(id -> !based.contains(id))
                .toList();
    }

    static Commit replacing(List<FileGroup> groups, List<DataFile> written, @Nullable BucketCounts buckets, String id) {
        List<DataFile> removed = groups.stream()
                .flatMap(group -> group.filesWithOutside().stream())
                .toList();
        return new Commit(new FileDelta(removed, written, List.of()), null, buckets, id);
    }

    static List<DataFile> inputsOf(Rewrite rewrite) {
        return rewrite.tasks().stream().flatMap(task -> task.inputs().stream()).toList();
    }

    /** A group whose output is missing would lose its rows. */
    void checkCovers(List<FileGroup> groups, List<DataFile> staged, String id) {
        if (!without(groups.stream().filter(FileGroup::holdsChanges).toList(), staged)
                        .isEmpty()
                || staged.stream().map(FileGroup.Id::of).distinct().count() != staged.size()) {
            throw mismatch(id);
        }
    }

    void checkNothingUnflushed() throws IOException {
        Optional<String> obstacle = obstacle();
        if (obstacle.isPresent()) {
            throw mustWait(obstacle.get());
        }
    }

    ForebayException mustWait(String reason) {
        return new ForebayException(
                ErrorCode.CONFLICT,
                "The files of table %s cannot be rewritten yet: %s".formatted(table.name(), reason));
    }

    private Optional<Rewrite> pendingCompaction() throws IOException {
        return commits.pending(Intent.Kind.COMPACTION).stream()
                .findFirst()
                .map(pending -> RewritePlans.compaction(
                        pending.instant(),
                        pending.intent().groups(),
                        pending.intent().schemaVersion()));
    }

    private Optional<Rewrite> planCompaction(TableState state, Rewrite.Scope scope) throws IOException, SQLException {
        Collection<FileGroup> all = state.groups().values();
        // Outside files may hold misplaced rows, and make each flush into their group read all of it.
        Set<FileGroup> groups = new LinkedHashSet<>(
                all.stream().filter(group -> !group.outside().isEmpty()).toList());
        groups.addAll(CompactionPolicy.choose(table.atVersion(state.schemaVersion()), all, scope, now()));
        if (groups.isEmpty()) {
            return Optional.empty();
        }
        Intent intent = new Intent(
                Intent.Kind.COMPACTION, state.schemaVersion(), List.of(), List.copyOf(groups), state.watermark());
        return commits.locked(() -> {
            if (mayPlan(scope)) {
                commits.begin(HoodieTimeline.COMPACTION_ACTION, intent);
            }
            return pendingCompaction();
        });
    }

    /** Whoever asks for everything must not be told that there is nothing to do. */
    private boolean mayPlan(Rewrite.Scope scope) throws IOException {
        if (scope == Rewrite.Scope.ALL) {
            checkNothingUnflushed();
        }
        return obstacle().isEmpty();
    }

    private Optional<String> obstacle() throws IOException {
        // A failed flush may yet be completed, and its files were made for the groups as they are.
        if (!commits.pending(Intent.Kind.FLUSH).isEmpty()) {
            return Optional.of("a flush is unfinished");
        }
        return commits.waiting(commits.latest()).stream().findFirst().map(Rewrites::unflushed);
    }

    private boolean hasItsInputs(Intent.Pending compaction) throws IOException {
        TableState state = commits.latest();
        return compaction.intent().groups().stream().allMatch(planned -> {
            FileGroup now = state.group(planned.id());
            return Objects.equals(now.base(), planned.base())
                    && now.filesWithOutside().containsAll(planned.filesWithOutside());
        });
    }

    private boolean mayCompact(Intent.Pending pending) throws IOException {
        if (!hasItsInputs(pending)) {
            return false;
        }
        for (ForeignInstant outside : commits.waiting(commits.latest())) {
            if (requireNonNull(outside.completedAt()).compareTo(pending.instant()) <= 0) {
                throw mustWait(unflushed(outside));
            }
        }
        return true;
    }

    private static String unflushed(ForeignInstant outside) {
        return "the outside commit " + outside.time() + " has not been flushed";
    }

    private static long rows(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::rows).sum();
    }

    private ForebayException mismatch(String id) {
        return new ForebayException(
                ErrorCode.INTERNAL,
                "The files of rewrite %s of table %s do not match its plan".formatted(id, table.name()));
    }

    private Instant now() {
        return context.resources().clock().instant();
    }
}
