package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The newest slice of one Hudi file group.
 *
 * @param base its {@code deletes} counts the group's tombstones
 * @param logs oldest first
 * @param outside other writers' files, which stock readers merge and we never read, since our logs repeat their changes
 */
public record FileGroup(Id id, @Nullable DataFile base, List<DataFile> logs, List<DataFile> outside) {
    private static final Pattern BUCKET_ID = Pattern.compile("\\d{8}-0000-0000-0000-000000000000-0");
    private static final String WRITE_TOKEN = "0-0-0";
    private static final Pattern FILE_NAME = Pattern.compile("_(\\d+)\\.(?:parquet|log\\.(\\d+)_[\\d-]+)$");

    /** Names a file group, and the files in it. */
    public record Id(String partitionPath, String fileId) {
        /** The fixed id that every writer gives a bucket under non-blocking concurrency control. */
        public static Id ofBucket(String partitionPath, int bucket) {
            return new Id(partitionPath, String.format(Locale.ROOT, "%08d-0000-0000-0000-000000000000-0", bucket));
        }

        public static Id of(DataFile file) {
            return new Id(file.partitionPath(), file.fileId());
        }

        public boolean namesBucket() {
            return BUCKET_ID.matcher(fileId).matches();
        }

        public int bucket() {
            return Integer.parseInt(fileId, 0, 8, 10);
        }

        public String basePath(String instant) {
            return PartitionPaths.join(partitionPath, fileId + "_" + WRITE_TOKEN + "_" + instant + ".parquet");
        }

        public String logPath(String instant, int version) {
            return PartitionPaths.join(
                    partitionPath, "." + fileId + "_" + instant + ".log." + version + "_" + WRITE_TOKEN);
        }
    }

    public FileGroup {
        logs = List.copyOf(logs);
        outside = List.copyOf(outside);
    }

    public FileGroup(Id id, @Nullable DataFile base, List<DataFile> logs) {
        this(id, base, logs, List.of());
    }

    public static FileGroup empty(Id id) {
        return new FileGroup(id, null, List.of());
    }

    /** The instant that wrote a file. */
    public static String instantOf(DataFile file) {
        return nameParts(file).group(1);
    }

    /** Rises among the log files that one instant wrote to one group. 0 for a base file. */
    public static int versionOf(DataFile file) {
        return file.isLog() ? Integer.parseInt(nameParts(file).group(2)) : 0;
    }

    /** Base files as they come, then logs from the oldest on. */
    public static List<DataFile> inWrittenOrder(Collection<DataFile> files) {
        return files.stream()
                .sorted(Comparator.comparing((DataFile file) -> file.isLog() ? instantOf(file) : "")
                        .thenComparingInt(FileGroup::versionOf))
                .toList();
    }

    /** False for nearly all that a stock writer makes, whose tokens name its task. */
    public static boolean bearsOurToken(DataFile file) {
        return file.path().contains("_" + WRITE_TOKEN + "_") || file.path().endsWith("_" + WRITE_TOKEN);
    }

    public static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The instant at which Hudi takes this slice to start. */
    public String baseInstant() {
        return instantOf(filesWithOutside().get(0));
    }

    public List<DataFile> files() {
        return Stream.concat(Stream.ofNullable(base), logs.stream()).toList();
    }

    public List<DataFile> filesWithOutside() {
        return Stream.concat(files().stream(), outside.stream()).toList();
    }

    public FileGroup plusLog(DataFile log) {
        return new FileGroup(
                id, base, Stream.concat(logs.stream(), Stream.of(log)).toList(), outside);
    }

    FileGroup plus(DataFile file) {
        return file.isLog() ? plusLog(file) : new FileGroup(id, file, logs, outside);
    }

    FileGroup plusOutside(DataFile file) {
        return new FileGroup(
                id, base, logs, Stream.concat(outside.stream(), Stream.of(file)).toList());
    }

    FileGroup without(Set<String> paths) {
        Predicate<DataFile> stays = file -> !paths.contains(file.path());
        return new FileGroup(
                id,
                base != null && stays.test(base) ? base : null,
                logs.stream().filter(stays).toList(),
                outside.stream().filter(stays).toList());
    }

    /** What a compaction planned at {@code instant} merges. */
    public FileGroup before(String instant) {
        return withLogs(log -> instantOf(log).compareTo(instant) < 0);
    }

    public FileGroup withLogs(Predicate<DataFile> kept) {
        return new FileGroup(id, base, logs.stream().filter(kept).toList(), outside);
    }

    /** Whether our files hold a row, a delete or a tombstone. */
    public boolean holdsChanges() {
        return !logs.isEmpty() || hasTombstones() || (base != null && base.rows() > 0);
    }

    public boolean hasTombstones() {
        return base != null && base.deletes() > 0;
    }

    public boolean hasLogDeletes() {
        return logs.stream().anyMatch(log -> log.deletes() > 0);
    }

    private static Matcher nameParts(DataFile file) {
        Matcher parts = FILE_NAME.matcher(file.path());
        if (!parts.find()) {
            throw new IllegalArgumentException("Not the name of a Hudi data file: " + file.path());
        }
        return parts;
    }
}
