package dev.forebay.lake.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.FileStatus;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.TableFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hudi's markers: a note that is made before each data file. Without one a rollback would miss the file, and stock
 * readers would take it for committed once the timeline had been archived past its instant. Ours are empty files. A
 * stock writer's may also be lines in the files that its timeline server keeps.
 */
public final class Markers {
    private static final Pattern MARKER = Pattern.compile("(.+)\\.marker\\.[A-Z]+");
    private static final Pattern MARKER_LIST = Pattern.compile("MARKERS\\d+");

    private final DurableFiles files;
    private final TableFolder folder;

    public Markers(TableContext context) {
        files = context.files();
        folder = context.folder();
    }

    public void mark(String instant, String dataFilePath) throws IOException {
        files.createEmpty(folder.markers().resolve(instant).resolve(dataFilePath + ".marker.CREATE"));
    }

    /** The paths, within the table, of the data files that {@code instant} began. */
    public Set<String> markedFiles(String instant) throws IOException {
        Set<String> marked = new LinkedHashSet<>();
        collect(folder.markers().resolve(instant), "", marked);
        // Whatever a marker says, no file of another instant or outside the table is that instant's.
        marked.removeIf(path -> !FileGroup.fileName(path).contains("_" + instant + ".")
                || !folder.root().resolve(path).normalize().startsWith(folder.root()));
        return marked;
    }

    public void clear(String instant) throws IOException {
        files.disk().delete(folder.markers().resolve(instant));
    }

    public List<String> instants() throws IOException {
        return files.names(folder.markers());
    }

    private void collect(Path markerFolder, String partitionPath, Set<String> marked) throws IOException {
        for (FileStatus child : files.listStatus(markerFolder)) {
            String path = PartitionPaths.join(partitionPath, child.name());
            if (child.folder()) {
                collect(child.path(), path, marked);
            } else if (MARKER_LIST.matcher(path).matches()) {
                new String(files.read(child.path()), UTF_8).lines().forEach(line -> add(line, marked));
            } else {
                add(path, marked);
            }
        }
    }

    private static void add(String marker, Set<String> marked) {
        Matcher parts = MARKER.matcher(marker);
        if (parts.matches()) {
            marked.add(parts.group(1));
        }
    }
}
