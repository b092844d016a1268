package dev.forebay.lake.write;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.Edits;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.Intent;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Hudi dates a group that has only logs by its oldest log, and hides all of it while that log's instant is pending. So
 * a group that a flush begins while an older outside write is pending gets an empty base file to be dated by.
 */
public final class NewGroups {
    private NewGroups() {}

    /** A flush's files, with the base files that it needs for this. */
    public static List<DataFile> withBases(TableContext context, Commits commits, String instant, List<DataFile> files)
            throws IOException, SQLException {
        Intent.Pending flush = commits.pending(Intent.Kind.FLUSH, instant).orElse(null);
        if (flush == null
                || commits.pendingOutside().stream()
                        .allMatch(other -> other.time().compareTo(instant) > 0)) {
            return files;
        }
        TableState state = commits.latest();
        boolean wouldHideOutside = commits
                .waiting(Edits.apply(context.table(), state, flush.intent().edits()))
                .stream()
                .anyMatch(other -> requireNonNull(other.completedAt()).compareTo(instant) <= 0);
        if (wouldHideOutside) {
            return files;
        }
        Set<FileGroup.Id> bare = files.stream()
                .map(FileGroup.Id::of)
                .filter(id -> state.group(id).files().isEmpty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        files.stream().filter(file -> !file.isLog()).map(FileGroup.Id::of).forEach(bare::remove);
        List<DataFile> all = new ArrayList<>(files);
        all.addAll(new InstantFiles(context.atVersion(flush.intent().schemaVersion()), instant).emptyBases(bare));
        return all;
    }
}
