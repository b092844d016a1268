package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.TableFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Hudi's direct markers: an empty file that is made before each data file. Without one a rollback would miss the file,
 * and stock readers would take it for committed once the timeline had been archived past its instant.
 */
public final class Markers {
    private static final String SUFFIX = ".marker.CREATE";

    private final DurableFiles files;
    private final TableFolder folder;
    private final int partitionDepth;

    public Markers(TableContext context) {
        files = context.files();
        folder = context.folder();
        partitionDepth = context.table().partitionColumns().size();
    }

    public void mark(String instant, String dataFilePath) throws IOException {
        files.createEmpty(folder.markers().resolve(instant).resolve(dataFilePath + SUFFIX));
    }

    /** Removes the data files that {@code instant} began, except {@code kept}, and says how many they were. */
    public int deleteMarkedFiles(String instant, List<DataFile> kept) throws IOException {
        Set<Path> marked = markedFiles(instant);
        kept.forEach(file -> marked.remove(folder.of(file)));
        files.delete(marked);
        return marked.size();
    }

    public Set<Path> markedFiles(String instant) throws IOException {
        Set<Path> marked = new LinkedHashSet<>();
        collect(folder.markers().resolve(instant), folder.root(), partitionDepth, marked);
        return marked;
    }

    public void clear(String instant) throws IOException {
        files.disk().delete(folder.markers().resolve(instant));
    }

    public List<String> instants() throws IOException {
        return files.names(folder.markers());
    }

    private void collect(Path markerFolder, Path dataFolder, int depth, Set<Path> marked) throws IOException {
        for (Path child : files.disk().list(markerFolder)) {
            String name = child.getFileName().toString();
            if (depth > 0) {
                collect(child, dataFolder.resolve(name), depth - 1, marked);
            } else if (name.endsWith(SUFFIX)) {
                marked.add(dataFolder.resolve(name.substring(0, name.length() - SUFFIX.length())));
            }
        }
    }
}
