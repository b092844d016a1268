package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeEdit;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What edits do to a state before their flush, and what that flush then commits. */
public final class Edits {
    private Edits() {}

    /** Passes over the edits that the state holds already. */
    public static TableState apply(TableDefinition table, TableState state, List<LakeEdit> edits) {
        TableState edited = state;
        for (LakeEdit edit : edits) {
            // An edit that is not logged yet has no number.
            if (edit.number() == 0 || edit.number() > edited.lastEdit()) {
                edited = apply(table, edited, edit);
            }
        }
        return edited;
    }

    /** Throws {@code CONFLICT} unless the edit can follow this state. */
    public static void check(TableDefinition table, TableState state, LakeEdit edit) {
        if (edit.outsideInstant() != null && state.takenIn().contains(edit.outsideInstant())) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Table %s has taken in the outside commit %s already"
                            .formatted(table.name(), edit.outsideInstant()));
        }
        for (DataFile file : table.isKeyed() ? List.<DataFile>of() : edit.removedFiles()) {
            if (file.schemaVersion() != 0 && held(state, file).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "The file %s of table %s was replaced while the change was being made"
                                .formatted(file.path(), table.name()));
            }
        }
    }

    /** The groups of a keyed table that need an empty base file, to hide from stock readers what they held. */
    public static List<FileGroup.Id> groupsToEmpty(TableState state, List<LakeEdit> edits) {
        Set<String> forgotten = edits.stream()
                .flatMap(edit -> edit.forgottenPartitions().stream())
                .collect(Collectors.toSet());
        if (forgotten.isEmpty()) {
            return List.of();
        }
        return withOutsideFiles(state, edits).groups().values().stream()
                .filter(group -> forgotten.contains(group.id().partitionPath()))
                .filter(group -> group.holdsChanges() || !group.outside().isEmpty())
                .map(FileGroup::id)
                .toList();
    }

    /** The staged files of an append table that are still live after all the edits. */
    public static List<DataFile> filesToPlace(TableDefinition table, TableState state, List<LakeEdit> edits) {
        return edits.isEmpty()
                ? List.of()
                : apply(table, state, edits).files().stream()
                        .filter(Edits::isStaged)
                        .toList();
    }

    /** @param written by the flush, the files that its edits need among them */
    public static FileDelta flushed(
            TableDefinition table, TableState state, List<LakeEdit> edits, List<DataFile> written) {
        Set<FileGroup.Id> based = written.stream()
                .filter(file -> !file.isLog())
                .map(FileGroup.Id::of)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        List<FileGroup.Id> needed = table.isKeyed()
                ? groupsToEmpty(state, edits)
                : filesToPlace(table, state, edits).stream()
                        .map(FileGroup.Id::of)
                        .toList();
        if (!based.containsAll(needed)) {
            throw new ForebayException(
                    ErrorCode.INTERNAL, "A flush of table " + table.name() + " lacks the files that its edits need");
        }
        List<DataFile> added = FileGroup.inWrittenOrder(written);
        return table.isKeyed() ? flushedKeyed(state, edits, based, added) : flushedAppend(table, state, edits, added);
    }

    /** Whether a file lies among ours, where Hudi does not look. */
    public static boolean isStaged(DataFile file) {
        return file.path().startsWith(".hoodie/");
    }

    /** A base file hides all that completed in its group before the flush began. */
    private static FileDelta flushedKeyed(
            TableState state, List<LakeEdit> edits, Set<FileGroup.Id> based, List<DataFile> added) {
        List<DataFile> removed = new ArrayList<>();
        based.forEach(id -> removed.addAll(state.group(id).filesWithOutside()));
        List<DataFile> outside = new ArrayList<>();
        for (DataFile file : addedBy(edits)) {
            (based.contains(FileGroup.Id.of(file)) ? removed : outside).add(file);
        }
        return new FileDelta(removed, added, outside);
    }

    private static FileDelta flushedAppend(
            TableDefinition table, TableState state, List<LakeEdit> edits, List<DataFile> written) {
        if (edits.isEmpty()) {
            return new FileDelta(List.of(), written, List.of());
        }
        Set<DataFile> staying = new HashSet<>(apply(table, state, edits).files());
        staying.removeIf(Edits::isStaged);
        Set<DataFile> removed = new LinkedHashSet<>(state.files());
        removed.addAll(addedBy(edits));
        edits.stream()
                .flatMap(edit -> edit.removedFiles().stream())
                .filter(file -> file.schemaVersion() == 0)
                .forEach(removed::add);
        removed.removeAll(staying);
        List<DataFile> added = Stream.concat(addedBy(edits).stream().filter(staying::contains), written.stream())
                .toList();
        return new FileDelta(List.copyOf(removed), added, List.of());
    }

    private static TableState apply(TableDefinition table, TableState state, LakeEdit edit) {
        List<DataFile> removed = new ArrayList<>();
        FileDelta delta;
        if (table.isKeyed()) {
            state.groupsOf(edit.forgottenPartitions()).forEach(group -> removed.addAll(group.filesWithOutside()));
            delta = new FileDelta(removed, List.of(), edit.addedFiles());
        } else {
            edit.removedFiles().forEach(file -> held(state, file).ifPresent(removed::add));
            delta = new FileDelta(removed, edit.addedFiles(), List.of());
        }
        Set<String> takenIn = new HashSet<>(state.takenIn());
        Optional.ofNullable(edit.outsideInstant()).ifPresent(takenIn::add);
        TableState.Progress progress = state.progress()
                .at(state.flushed(), Math.max(state.lastEdit(), edit.number()))
                .withTakenIn(takenIn);
        return new TableState(state.asOf(), progress, state.live().after(delta), state.bucketCounts(), state.history());
    }

    /** An edit may name a staged file that a flush has put in its place since. */
    private static Optional<DataFile> held(TableState state, DataFile file) {
        return Optional.ofNullable(state.group(FileGroup.Id.of(file)).base())
                .filter(base -> base.path().equals(file.path())
                        || (isStaged(file) && base.rows() == file.rows() && FileGroup.bearsOurToken(base)));
    }

    private static FileSet withOutsideFiles(TableState state, List<LakeEdit> edits) {
        return state.live().after(new FileDelta(List.of(), List.of(), addedBy(edits)));
    }

    private static List<DataFile> addedBy(List<LakeEdit> edits) {
        return edits.stream().flatMap(edit -> edit.addedFiles().stream()).toList();
    }
}
