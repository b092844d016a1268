package dev.forebay.lake.copy;

import dev.forebay.disk.DiskFile;
import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's files as of one committed state. Nothing of that state is removed while it is held, so its folder can be
 * listed at leisure: all that later and pending instants have added is known by its name, and left out.
 */
final class HeldFiles implements LakeCopies.Held {
    private static final Pattern INSTANT_FILE = Pattern.compile("(\\d{17})(?:_(\\d{17}))?\\..*");
    private static final Pattern DATA_FILE = Pattern.compile(".*_(\\d{14,17})\\.(?:parquet|tombstones|log\\..*)");

    private final CopyPlace place;
    private final TableGate gate;
    private final Set<String> savepointFiles = new HashSet<>();
    private final Runnable release;
    private TableState state;

    HeldFiles(CopyPlace place) {
        this.place = place;
        gate = place.context().gate();
        TableFolder folder = place.context().folder();
        Commits commits = place.commits();
        state = gate.call("copy", commits::latest);
        release = gate.call(
                "copy",
                () -> commits.exclusively(() -> {
                    place.files()
                            .names(folder.ours().resolve("savepoints"))
                            .forEach(name -> savepointFiles.add(CopyPlace.SAVEPOINTS + name));
                    place.files()
                            .names(folder.timeline())
                            .forEach(name -> savepointFiles.add(CopyPlace.TIMELINE + name));
                    return commits.state().holdAll();
                }));
    }

    @Override
    public LakeCopies.Reached chooseLatest() {
        state = gate.call("copy", () -> place.commits().state().latest());
        return new LakeCopies.Reached(state.flushed(), state.lastEdit());
    }

    @Override
    public List<CopiedFile> files(List<LakeEdit> edits) {
        List<CopiedFile> listed = gate.call("copy", place::list);
        Set<String> completed = new HashSet<>(state.takenIn());
        Set<String> needed = new HashSet<>();
        state.everyFile().forEach(file -> needed.add(file.path()));
        for (LakeEdit edit : edits) {
            if (edit.number() > state.lastEdit()) {
                Stream.ofNullable(edit.outsideInstant()).forEach(completed::add);
                edit.addedFiles().forEach(file -> needed.add(file.path()));
            }
        }
        checkPresent(listed);
        TreeSet<String> active = new TreeSet<>();
        for (CopiedFile file : listed) {
            Matcher name = INSTANT_FILE.matcher(nameOf(file));
            if (isOnTimeline(file) && !isOfSavepoint(file) && name.matches()) {
                active.add(name.group(1));
                if (name.group(2) != null && name.group(2).compareTo(state.asOf()) <= 0) {
                    completed.add(name.group(1));
                }
            }
        }
        Predicate<String> committed =
                instant -> completed.contains(instant) || (!active.isEmpty() && instant.compareTo(active.first()) < 0);
        Set<String> garbage = state.history().garbage().stream()
                .flatMap(replaced -> replaced.files().stream())
                .map(DataFile::path)
                .collect(Collectors.toSet());
        return listed.stream()
                .filter(file -> needed.contains(dataPathOf(file))
                        || (!garbage.contains(dataPathOf(file)) && belongs(file, committed)))
                .sorted(Comparator.comparing(HeldFiles::isOnTimeline).thenComparing(HeldFiles::completionOf))
                .toList();
    }

    @Override
    public byte[] read(CopiedFile file, long position, int mostBytes) {
        return gate.call("copy", () -> {
            try (DiskFile opened = place.files().disk().openToRead(place.pathOf(file))) {
                if (opened.size() != file.bytes()) {
                    throw changed(file);
                }
                ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(mostBytes, file.bytes() - position));
                opened.read(position, bytes);
                return bytes.array();
            } catch (NoSuchFileException gone) {
                throw changed(file);
            }
        });
    }

    @Override
    public void close() {
        release.run();
    }

    /** A copy that lacked one of these would pass every check of its own, and fail when it is read. */
    private void checkPresent(List<CopiedFile> listed) {
        Set<String> paths = listed.stream().map(CopiedFile::path).collect(Collectors.toSet());
        for (DataFile file : state.files()) {
            if (!paths.contains(file.path())) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA,
                        "Cannot copy table %s: its file %s is missing"
                                .formatted(
                                        place.context().table().name(),
                                        place.context().folder().of(file)));
            }
        }
    }

    private boolean belongs(CopiedFile file, Predicate<String> committed) {
        String path = file.path();
        if (path.startsWith(CopyPlace.STAGED)) {
            return false;
        } else if (isOfSavepoint(file)) {
            return savepointFiles.contains(path);
        } else if (path.startsWith(CopyPlace.ARCHIVE)) {
            return true;
        }
        boolean metadata = CopyPlace.isMetadata(path);
        Matcher name = (metadata ? INSTANT_FILE : DATA_FILE).matcher(nameOf(file));
        if (name.matches()) {
            return committed.test(name.group(1));
        }
        return metadata || nameOf(file).startsWith(".hoodie_partition_metadata");
    }

    /** Tombstones go with their base file. */
    private static String dataPathOf(CopiedFile file) {
        return file.path().startsWith(CopyPlace.TOMBSTONES)
                ? file.path().substring(CopyPlace.TOMBSTONES.length()).replaceFirst("\\.tombstones$", ".parquet")
                : file.path();
    }

    private static boolean isOfSavepoint(CopiedFile file) {
        return file.path().startsWith(CopyPlace.SAVEPOINTS)
                || (isOnTimeline(file) && file.path().contains(".savepoint"));
    }

    private static boolean isOnTimeline(CopiedFile file) {
        return file.path().equals(CopyPlace.TIMELINE + nameOf(file));
    }

    private static String completionOf(CopiedFile file) {
        Matcher name = INSTANT_FILE.matcher(nameOf(file));
        return name.matches() ? Objects.requireNonNullElse(name.group(2), "") : "";
    }

    private static String nameOf(CopiedFile file) {
        return file.path().substring(file.path().lastIndexOf('/') + 1);
    }

    private ForebayException changed(CopiedFile file) {
        return new ForebayException(
                ErrorCode.CONFLICT, "The file " + place.pathOf(file) + " went or changed while it was being copied");
    }
}
