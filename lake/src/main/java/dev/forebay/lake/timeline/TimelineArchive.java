package dev.forebay.lake.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * Hudi's archived timeline: Parquet files of instants in layers, a manifest that lists them, and a file that names the
 * manifest. Ten files of one layer are merged into one of the next.
 */
final class TimelineArchive {
    private static final int MOST_ACTIVE = 60;
    private static final int LEAST_ACTIVE = 30;
    private static final int FILES_PER_LAYER = 10;
    private static final String VERSION_FILE = "_version_";
    private static final String MANIFEST_PREFIX = "manifest_";

    private final TableContext context;
    private final Timeline timeline;
    private final Path folder;
    private final ObjectMapper json = new ObjectMapper();

    record Manifest(List<ArchiveFile> files) {}

    /** Its name is its first instant, its last instant and its layer. */
    record ArchiveFile(String fileName, long fileLen) {
        String part(int index) {
            return fileName.split("[_.]", -1)[index];
        }
    }

    TimelineArchive(TableContext context, Timeline timeline) {
        this.context = context;
        this.timeline = timeline;
        folder = folderOf(context);
    }

    static boolean exists(TableContext context) throws IOException {
        return !context.files().names(folderOf(context)).isEmpty();
    }

    /** The oldest instants, once there are too many. None from a pending or a held one on, nor the newest commit. */
    static List<Timeline.Entry> due(Collection<Timeline.Entry> active, Set<String> held) {
        if (active.size() <= MOST_ACTIVE) {
            return List.of();
        }
        String newestCommit = active.stream()
                .filter(Timeline.Entry::isCompletedCommit)
                .map(Timeline.Entry::time)
                .reduce("", (earlier, later) -> later);
        return active.stream()
                .limit((long) active.size() - LEAST_ACTIVE)
                .takeWhile(entry ->
                        entry.isCompleted() && !entry.time().equals(newestCommit) && !held.contains(entry.time()))
                .toList();
    }

    /** Leaves out the instants that an interrupted call has added already. */
    void add(List<Timeline.Entry> entries) throws IOException, SQLException {
        DurableFiles files = context.files();
        int version = files.readIfPresent(folder.resolve(VERSION_FILE))
                .map(bytes -> Integer.parseInt(new String(bytes, UTF_8)))
                .orElse(0);
        List<ArchiveFile> before = version == 0
                ? List.of()
                : json.readValue(files.read(folder.resolve(MANIFEST_PREFIX + version)), Manifest.class)
                        .files();
        String archivedUntil =
                before.stream().map(file -> file.part(1)).max(String::compareTo).orElse("");
        List<Timeline.Entry> added = entries.stream()
                .filter(entry -> entry.time().compareTo(archivedUntil) > 0)
                .toList();
        if (added.isEmpty()) {
            files.disk().syncFolder(folder);
            return;
        }
        List<ArchiveFile> after = new ArrayList<>(before);
        try (DuckDbSession session = context.resources().duckDb().session(List.of())) {
            after.add(write(session, added));
            mergeLayers(session, after);
        }
        files.replace(folder.resolve(MANIFEST_PREFIX + (version + 1)), json.writeValueAsBytes(new Manifest(after)));
        files.replace(
                folder.resolve(VERSION_FILE), Integer.toString(version + 1).getBytes(UTF_8));
        // The manifest before stays, with its files, for a reader that has just opened it.
        Set<String> kept =
                new HashSet<>(Set.of(VERSION_FILE, MANIFEST_PREFIX + version, MANIFEST_PREFIX + (version + 1)));
        Stream.concat(before.stream(), after.stream()).forEach(file -> kept.add(file.fileName()));
        files.delete(files.disk().list(folder).stream()
                .filter(path -> !kept.contains(path.getFileName().toString()))
                .toList());
    }

    private ArchiveFile write(DuckDbSession session, List<Timeline.Entry> entries) throws IOException, SQLException {
        session.execute("CREATE TEMPORARY TABLE instants (instantTime VARCHAR, completionTime VARCHAR, action VARCHAR,"
                + " metadata BLOB, plan BLOB, version INTEGER)");
        try (PreparedStatement insert = session.prepare("INSERT INTO instants VALUES (?, ?, ?, ?, ?, 1)")) {
            for (Timeline.Entry entry : entries) {
                HoodieInstant first = entry.first();
                boolean planned = first.isRequested() && !first.getAction().endsWith("commit");
                insert.setString(1, entry.time());
                insert.setString(2, entry.last().getCompletionTime());
                insert.setString(3, entry.last().getAction());
                insert.setBytes(4, timeline.bytes(entry.last()));
                insert.setBytes(5, planned ? timeline.bytes(first) : null);
                insert.executeUpdate();
            }
        }
        return store(
                session,
                "instants",
                entries.get(0).time(),
                entries.get(entries.size() - 1).time(),
                0);
    }

    private void mergeLayers(DuckDbSession session, List<ArchiveFile> files) throws IOException, SQLException {
        for (int layer = 0; ; layer++) {
            String layerName = Integer.toString(layer);
            List<ArchiveFile> full = files.stream()
                    .filter(file -> file.part(2).equals(layerName))
                    .toList();
            if (full.size() < FILES_PER_LAYER) {
                return;
            }
            try (ParquetCache.Lease lease = context.resources().cache().lease()) {
                List<Path> sources = lease.readable(
                        context.files().disk(),
                        full.stream()
                                .map(file -> folder.resolve(file.fileName()))
                                .toList());
                files.removeAll(full);
                files.add(store(
                        session,
                        SqlText.readParquet(sources, ""),
                        full.get(0).part(0),
                        full.get(full.size() - 1).part(1),
                        layer + 1));
            }
        }
    }

    private ArchiveFile store(DuckDbSession session, String source, String first, String last, int layer)
            throws IOException, SQLException {
        String name = first + "_" + last + "_" + layer + ".parquet";
        try (ParquetCache.Draft draft = context.resources().cache().draft()) {
            session.writeParquet("SELECT * FROM " + source, draft.path());
            return new ArchiveFile(
                    name, context.files().write(folder.resolve(name), Envelopes.contentOf(draft.path())));
        }
    }

    private static Path folderOf(TableContext context) {
        return context.folder().timeline().resolve("history");
    }
}
