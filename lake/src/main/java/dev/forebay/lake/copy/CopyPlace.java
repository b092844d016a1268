package dev.forebay.lake.copy;

import dev.forebay.disk.FileStatus;
import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.lake.timeline.Savepoints;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One table in a warehouse, and which of the files there can belong to a copy. */
public record CopyPlace(TableContext context, Commits commits, Savepoints savepoints, Path segments) {
    static final String HOODIE = ".hoodie/";
    static final String PROPERTIES = HOODIE + "hoodie.properties";
    static final String TIMELINE = HOODIE + "timeline/";
    static final String ARCHIVE = TIMELINE + "history/";
    static final String STATE = HOODIE + ".forebay/state";
    static final String SAVEPOINTS = HOODIE + ".forebay/savepoints/";
    static final String STAGED = HOODIE + ".forebay/staged/";
    static final String TOMBSTONES = HOODIE + ".forebay/tombstones/";

    private static final List<String> WITHIN_HOODIE = List.of(
            PROPERTIES,
            TIMELINE,
            STATE,
            SAVEPOINTS,
            STAGED,
            TOMBSTONES,
            HOODIE + ".schema/",
            HOODIE + ".bucket_index/");

    /** Whether a file says which state the table is in. Any other means nothing until one of those names it. */
    static boolean isMetadata(String path) {
        return path.startsWith(HOODIE)
                && !path.startsWith(STAGED)
                && !path.startsWith(TOMBSTONES)
                && !path.endsWith(".parquet");
    }

    DurableFiles files() {
        return context.files();
    }

    Path pathOf(CopiedFile file) {
        return file.segmentName()
                .map(segments::resolve)
                .orElseGet(() -> context.folder().root().resolve(file.path()));
    }

    /** Of the Hudi table, without locks, markers and the like. */
    List<CopiedFile> list() throws IOException {
        List<CopiedFile> found = new ArrayList<>();
        collect(context.folder().root(), "", found);
        return found;
    }

    List<CopiedFile> listWithSegments() throws IOException {
        List<CopiedFile> found = list();
        files().listStatus(segments).forEach(file -> found.add(CopiedFile.segment(file.name(), file.bytes())));
        return found;
    }

    private void collect(Path folder, String prefix, List<CopiedFile> found) throws IOException {
        for (FileStatus child : files().listStatus(folder)) {
            String path = prefix + child.name() + (child.folder() ? "/" : "");
            if (path.startsWith(HOODIE)
                    && WITHIN_HOODIE.stream().noneMatch(part -> part.startsWith(path) || path.startsWith(part))) {
                continue;
            }
            if (child.folder()) {
                collect(child.path(), path, found);
            } else if (!path.endsWith(".crc")) {
                found.add(new CopiedFile(path, child.bytes(), child.modified().toEpochMilli()));
            }
        }
    }
}
