package dev.forebay.lake.upkeep;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.Checksums;
import dev.forebay.lake.layout.Edits;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.History;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.timeline.CommittedState;
import dev.forebay.lake.write.InstantFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The work of cleaning on files. It remembers what it has done, so that each cleaning does only what is new. */
public final class Sweeper {
    private List<History.Replaced> swept = List.of();
    private String forgottenUpTo = "";
    private Set<Path> lidsInPlace = Set.of();

    /** Removes the state's garbage. */
    void sweep(TableContext context, TableState state) throws IOException {
        List<History.Replaced> garbage = state.history().garbage();
        if (garbage.equals(swept)) {
            return;
        }
        // Oldest first and each batch durably, since a newer file is what hides an older one from stock readers.
        for (History.Replaced replaced : garbage) {
            List<Path> paths = replaced.files().stream()
                    .flatMap(file -> pathsOf(context, file))
                    .toList();
            context.files().delete(paths);
            paths.forEach(context.resources().cache()::forget);
        }
        // A savepoint may keep another file that lies under the same lid.
        Set<Path> stillNeeded = state.history().kept().stream()
                .flatMap(replaced -> lids(context, state, replaced))
                .collect(Collectors.toSet());
        context.files()
                .delete(garbage.stream()
                        .flatMap(replaced -> lids(context, state, replaced))
                        .filter(lid -> !stillNeeded.contains(lid))
                        .toList());
        swept = garbage;
    }

    /** Only time travel reads replaced files, so their copies need not take room in the cache. */
    void forgetCopies(TableContext context, History history, CommittedState committed) {
        for (History.Step step : history.steps()) {
            if (step.completedAt().compareTo(forgottenUpTo) > 0) {
                if (committed.isPinnedBefore(step.completedAt())) {
                    return;
                }
                step.replaced().files().stream()
                        .flatMap(file -> pathsOf(context, file))
                        .forEach(context.resources().cache()::forget);
                forgottenUpTo = step.completedAt();
            }
        }
    }

    /**
     * Hudi forgets that a file group was replaced once the replacecommit is archived. So before that, each such group
     * whose files are still kept gets a lid: a newer base file with no rows.
     */
    void hideEndedGroups(TableContext context, TableState state, String archivingUpTo)
            throws IOException, SQLException {
        Set<Path> needed = state.history().retained().stream()
                .filter(replaced -> replaced.instant().compareTo(archivingUpTo) <= 0)
                .flatMap(replaced -> lids(context, state, replaced))
                .collect(Collectors.toSet());
        byte[] empty = null;
        for (Path lid : needed) {
            if (!lidsInPlace.contains(lid) && context.files().status(lid).isEmpty()) {
                empty = empty == null ? InstantFiles.emptyBase(context) : empty;
                context.files().replace(lid, empty);
            }
        }
        lidsInPlace = needed;
    }

    /** Also its parents, while they hold nothing. */
    boolean removeFolderIfBare(TableContext context, String partitionPath) throws IOException {
        Path root = context.folder().root();
        Path folder = root.resolve(partitionPath);
        if (!context.files().names(folder).stream().allMatch(name -> name.contains(InstantFiles.PARTITION_METADATA))) {
            return false;
        }
        do {
            context.files().delete(List.of(folder));
            folder = requireNonNull(folder.getParent());
        } while (!folder.equals(root) && context.files().disk().list(folder).isEmpty());
        context.files()
                .delete(List.of(context.folder().ours().resolve("tombstones").resolve(partitionPath)));
        return true;
    }

    private static Stream<Path> lids(TableContext context, TableState state, History.Replaced replaced) {
        return replaced.files().stream()
                .filter(file -> !Edits.isStaged(file))
                .map(FileGroup.Id::of)
                .filter(id -> context.table().isKeyed()
                        ? !id.namesBucket()
                        : !state.groups().containsKey(id))
                .distinct()
                .map(id -> context.folder().root().resolve(id.basePath(replaced.instant())));
    }

    private static Stream<Path> pathsOf(TableContext context, DataFile file) {
        Path path = context.folder().of(file);
        Stream<Path> own = FileGroup.bearsOurToken(file) ? Stream.of(path) : Checksums.along(List.of(path)).stream();
        boolean hasTombstones = !file.isLog() && file.deletes() > 0;
        return hasTombstones ? Stream.concat(own, Stream.of(context.folder().tombstonesOf(file))) : own;
    }
}
