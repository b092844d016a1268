package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.FileGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.hudi.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/**
 * The way from one state of an adopted table to the next. It is one commit of the owner's, unless cleaning, archiving
 * or a rollback has left no trace of the state after that commit. Then it leads to the first state that is whole.
 *
 * @param before the slices that go
 * @param after the slices that come
 * @param afterRollback whether log files of {@code before} may no longer read as they did
 */
record Step(
        String instant,
        Set<String> taken,
        String horizon,
        List<Slice> before,
        List<SliceFiles> after,
        boolean afterRollback) {

    static Optional<Step> next(OwnerTimeline timeline, AdoptedState state) throws IOException {
        List<HoodieInstant> commits = timeline.completedBeyond(state.taken());
        Optional<String> undone = timeline.undone(state.taken());
        if (commits.isEmpty() && undone.isEmpty()) {
            return Optional.empty();
        }
        if (undone.isPresent() || timeline.isArchivedPast(state.horizon())) {
            String instant = commits.isEmpty()
                    ? undone.orElseThrow()
                    : commits.get(commits.size() - 1).requestedTime();
            return Optional.of(toLatest(instant, timeline, state.slices(), undone.isPresent()));
        }
        Map<FileGroup.Id, Slice> known = state.byGroup();
        Set<String> taken = new HashSet<>(state.taken());
        taken.retainAll(timeline.completed());
        Touched touched = new Touched();
        for (int i = 0; ; i++) {
            HoodieInstant commit = commits.get(i);
            taken.add(commit.requestedTime());
            touched.add(TimelineUtils.getCommitMetadata(
                    commit, timeline.table().client().getActiveTimeline()));
            Set<FileGroup.Id> groups = touched.groups();
            Map<FileGroup.Id, SliceFiles> found = timeline.slices(
                    groups.stream().map(FileGroup.Id::partitionPath).collect(Collectors.toSet()), taken);
            if (i == commits.size() - 1 || touched.areWhole(known, found)) {
                return Optional.of(new Step(
                        commit.requestedTime(),
                        taken,
                        timeline.horizon(taken),
                        groups.stream()
                                .flatMap(group -> Stream.ofNullable(known.get(group)))
                                .toList(),
                        groups.stream()
                                .flatMap(group -> Stream.ofNullable(found.get(group)))
                                .toList(),
                        false));
            }
        }
    }

    /** Lists the whole table. */
    static Step toLatest(String instant, OwnerTimeline timeline, List<Slice> known, boolean afterRollback)
            throws IOException {
        Set<String> taken = timeline.completed();
        Map<FileGroup.Id, SliceFiles> found = timeline.slices(timeline.table().partitions(), taken);
        List<Slice> before = new ArrayList<>();
        for (Slice slice : known) {
            SliceFiles now = found.get(slice.group());
            boolean same = now != null
                    && now.all().equals(slice.files().all())
                    && (now.logs().isEmpty() || !timeline.table().sharesLogFiles());
            if (same) {
                found.remove(slice.group());
            } else {
                before.add(slice);
            }
        }
        return new Step(instant, taken, timeline.horizon(taken), before, List.copyOf(found.values()), afterRollback);
    }

    /** What some commits say that they did. */
    private static final class Touched {
        private final Map<FileGroup.Id, List<String>> written = new LinkedHashMap<>();
        private final Set<FileGroup.Id> replaced = new LinkedHashSet<>();

        void add(HoodieCommitMetadata commit) {
            commit.getPartitionToWriteStats().forEach((partition, stats) -> {
                for (HoodieWriteStat stat : stats) {
                    List<String> paths = written.computeIfAbsent(
                            new FileGroup.Id(partition, stat.getFileId()), group -> new ArrayList<>());
                    Stream.ofNullable(stat.getPath()).forEach(paths::add);
                }
            });
            if (commit instanceof HoodieReplaceCommitMetadata replacing) {
                replacing
                        .getPartitionToReplaceFileIds()
                        .forEach((partition, ids) -> ids.forEach(id -> replaced.add(new FileGroup.Id(partition, id))));
            }
        }

        Set<FileGroup.Id> groups() {
            Set<FileGroup.Id> all = new LinkedHashSet<>(written.keySet());
            all.addAll(replaced);
            return all;
        }

        /** False if cleaning has taken a file that the groups had after these commits. */
        boolean areWhole(Map<FileGroup.Id, Slice> known, Map<FileGroup.Id, SliceFiles> found) {
            return written.entrySet().stream()
                    .filter(group -> !replaced.contains(group.getKey()))
                    .allMatch(group -> pathsOf(found.get(group.getKey()))
                            .containsAll(expected(known.get(group.getKey()), group.getValue())));
        }

        /** The last base file that was written, and the logs written after it. */
        private static List<String> expected(@Nullable Slice known, List<String> written) {
            List<String> paths = new ArrayList<>(pathsOf(known == null ? null : known.files()));
            for (String path : written) {
                if (!FSUtils.isLogFile(new StoragePath("/" + path))) {
                    paths.clear();
                }
                paths.add(path);
            }
            return paths;
        }

        private static List<String> pathsOf(@Nullable SliceFiles files) {
            return files == null
                    ? List.of()
                    : files.all().stream().map(SliceFiles.OwnerFile::path).toList();
        }
    }
}
