package dev.forebay.lake.copy;

import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.UriPath;
import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.lake.timeline.CommittedState;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Takes copies into a table's folder. Data files go straight to their places, where nothing names them yet. The metadata
 * that does waits in one file, whose appearance is what stages the copy.
 */
final class ReceivedFiles implements LakeCopies.Target {
    private static final String KIND = "received copy";
    private static final int VERSION = 1;
    private static final Duration READS_WAIT = Duration.ofSeconds(10);

    private final Path warehouse;
    private final CopyPlace place;
    private final TableGate gate;
    private final DurableFiles files;
    private final Path stagedFile;
    private final Path lastFile;

    /** @param metadata by path, of the files that are new, in the order in which they are to appear */
    record Received(List<CopiedFile> files, Map<String, byte[]> metadata, byte[] note) {}

    ReceivedFiles(Path warehouse, CopyPlace place) {
        this.warehouse = warehouse;
        this.place = place;
        gate = place.context().gate();
        files = place.files();
        stagedFile = place.context().folder().ours().resolve("copy-staged");
        lastFile = place.context().folder().ours().resolve("copy-last");
    }

    @Override
    public boolean isVacant() {
        return gate.call(
                "copy", () -> files.names(place.context().folder().root()).isEmpty());
    }

    @Override
    public boolean hasCopy() {
        return gate.call("copy", () -> {
            boolean found = files.status(place.context().folder().properties()).isPresent();
            // A promotion drops a table that has no copy.
            if (!found
                    && !UriPath.isRemote(warehouse)
                    && files.status(warehouse).isEmpty()) {
                throw new IOException("the warehouse " + warehouse + " is not there");
            }
            return found;
        });
    }

    @Override
    public void stage(List<CopiedFile> wanted, LakeCopies.Source source, byte[] note) {
        gate.run("copy", () -> {
            Set<CopiedFile> published =
                    Set.copyOf(read(lastFile).map(Received::files).orElse(List.of()));
            Map<String, Long> present =
                    place.listWithSegments().stream().collect(Collectors.toMap(CopiedFile::path, CopiedFile::bytes));
            Map<String, byte[]> metadata = new LinkedHashMap<>();
            for (CopiedFile file : wanted) {
                boolean isPresent = present.getOrDefault(file.path(), -1L) == file.bytes();
                if (!CopyPlace.isMetadata(file.path())) {
                    if (!isPresent) {
                        files.replace(place.pathOf(file), sink -> source.send(file, sink));
                    }
                } else if (!isPresent || !published.contains(file)) {
                    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(file.bytes()));
                    source.send(file, bytes::put);
                    metadata.put(file.path(), bytes.array());
                }
            }
            write(stagedFile, new Received(wanted, metadata, note));
        });
    }

    @Override
    public Optional<byte[]> staged() {
        return gate.call("copy", () -> read(stagedFile).map(Received::note));
    }

    @Override
    public void publish() {
        gate.run("copy", () -> {
            Received copy = read(stagedFile).orElseThrow();
            Set<CopiedFile> gone =
                    new HashSet<>(read(lastFile).map(Received::files).orElse(List.of()));
            Set<String> kept = pathsOf(copy);
            gone.removeIf(file -> kept.contains(file.path()) || !CopyPlace.isMetadata(file.path()));
            place.commits().reloadAfter(() -> {
                files.disk().createFolders(place.context().folder().timeline());
                for (Map.Entry<String, byte[]> file : copy.metadata().entrySet()) {
                    files.replace(place.pathOf(new CopiedFile(file.getKey(), 0, 0)), file.getValue());
                }
                files.delete(gone.stream().map(place::pathOf).toList());
                place.savepoints().forget();
            });
        });
    }

    @Override
    public void finish() {
        gate.run("copy", () -> {
            Optional<Received> copy = read(stagedFile);
            if (copy.isPresent()) {
                write(lastFile, new Received(copy.get().files(), Map.of(), new byte[0]));
                files.delete(List.of(stagedFile));
            }
        });
    }

    @Override
    public boolean tidy() {
        return gate.call("copy", () -> {
            CommittedState state = place.commits().state();
            if (state.isPinnedBefore(state.latest().asOf())) {
                return false;
            }
            removeTheRest();
            return true;
        });
    }

    /** A file of an instant that never arrived must go, or stock readers would in time take it for committed. */
    @Override
    public void end() {
        gate.run("copy", () -> {
            CommittedState state = place.commits().state();
            try {
                state.awaitNoPinBefore(state.latest().asOf(), READS_WAIT);
            } catch (InterruptedException interrupt) {
                throw ForebayException.interrupted(interrupt);
            }
            removeTheRest();
            files.delete(List.of(lastFile));
        });
    }

    /** The properties go first, since they are what says that there is a copy. */
    @Override
    public void discard() {
        TableFolder folder = place.context().folder();
        gate.run("drop", () -> {
            files.delete(List.of(folder.properties()));
            files.delete(List.of(place.segments()));
            files.delete(List.of(folder.root()));
        });
    }

    private void removeTheRest() throws IOException {
        Optional<Set<String>> kept = read(lastFile).map(ReceivedFiles::pathsOf);
        if (kept.isPresent()) {
            List<Path> rest = place.listWithSegments().stream()
                    .filter(file -> !kept.get().contains(file.path()))
                    .map(place::pathOf)
                    .toList();
            files.delete(rest);
            rest.forEach(place.context().resources().cache()::forget);
        }
    }

    private static Set<String> pathsOf(Received copy) {
        return copy.files().stream().map(CopiedFile::path).collect(Collectors.toSet());
    }

    private Optional<Received> read(Path file) {
        return CheckedFile.read(files.disk(), file, KIND, VERSION).map(json -> LakeJson.read(json, Received.class));
    }

    private void write(Path file, Received copy) throws IOException {
        files.disk().createFolders(place.context().folder().ours());
        CheckedFile.write(files.disk(), file, KIND, VERSION, LakeJson.write(copy));
    }
}
