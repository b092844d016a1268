package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.PartitionPaths;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.avro.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.avro.model.HoodieWriteStat;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata of an outside write says. Only the files that it lists count, so those that a failed attempt of a
 * task left behind are never read.
 *
 * @param schema that of a record; null if it has none
 * @param replaced the file ids that it retired, by partition
 */
record CommitContents(
        String operation, @Nullable Schema schema, List<Written> written, Map<String, List<String>> replaced) {
    private static final Set<String> REARRANGING = Set.of("COMPACT", "LOG_COMPACT", "CLUSTER", "BUCKET_RESCALE");

    private static final Pattern FILE_NAME = Pattern.compile(".+_\\d+\\.(parquet|log\\.\\d{1,9}_[\\d-]+)");
    private static final Pattern OUTSIDE_THE_DATA = Pattern.compile("^/|^\\.hoodie/|(^|/)\\.\\./|\\x00");

    /** @param previous for a base file, the instant of the version that it rewrote */
    record Written(DataFile file, @Nullable String previous) {}

    static CommitContents of(OutsideCommit commit) throws Unreadable {
        if (commit.metadata().length == 0) {
            return new CommitContents("UNKNOWN", null, List.of(), Map.of());
        }
        if (commit.action().equals("replacecommit")) {
            HoodieReplaceCommitMetadata replace = decode(commit, HoodieReplaceCommitMetadata.class);
            return new CommitContents(
                    String.valueOf(replace.getOperationType()),
                    schemaOf(replace.getExtraMetadata()),
                    written(replace.getPartitionToWriteStats()),
                    sorted(replace.getPartitionToReplaceFileIds()));
        }
        HoodieCommitMetadata write = decode(commit, HoodieCommitMetadata.class);
        return new CommitContents(
                String.valueOf(write.getOperationType()),
                schemaOf(write.getExtraMetadata()),
                written(write.getPartitionToWriteStats()),
                Map.of());
    }

    /** The paths, within the table, of the files that a clean removed. */
    static Set<String> cleanedBy(OutsideCommit clean) throws Unreadable {
        Set<String> paths = new HashSet<>();
        sorted(decode(clean, HoodieCleanMetadata.class).getPartitionMetadata())
                .forEach((partition, cleaned) -> cleaned.getSuccessDeleteFiles()
                        .forEach(name -> paths.add(PartitionPaths.join(partition, FileGroup.fileName(name)))));
        return paths;
    }

    /** Whether it only moved rows from file to file. */
    boolean rearranges() {
        return REARRANGING.contains(operation);
    }

    /** Whether its rows hold values that it read from the table: by an UPDATE, or by copying an append table's file. */
    boolean writesBackRows(boolean keyed) {
        return keyed ? operation.equals("UPSERT_PREPPED") : written.stream().anyMatch(file -> file.previous() != null);
    }

    List<DataFile> files() {
        return written.stream().map(Written::file).toList();
    }

    private static List<Written> written(@Nullable Map<String, List<HoodieWriteStat>> stats) throws Unreadable {
        Map<String, Written> byPath = new LinkedHashMap<>();
        for (Map.Entry<String, List<HoodieWriteStat>> partition : sorted(stats).entrySet()) {
            for (HoodieWriteStat stat : partition.getValue()) {
                // A task that had nothing to write leaves a stat with no path.
                if (stat.getPath() != null) {
                    DataFile file = fileOf(partition.getKey(), stat);
                    boolean isNew = stat.getPrevCommit() == null
                            || !stat.getPrevCommit().matches("\\d+");
                    byPath.put(file.path(), new Written(file, isNew ? null : stat.getPrevCommit()));
                }
            }
        }
        return List.copyOf(byPath.values());
    }

    private static DataFile fileOf(String partition, HoodieWriteStat stat) throws Unreadable {
        String name = FileGroup.fileName(stat.getPath());
        String path = PartitionPaths.join(partition, name);
        if (stat.getFileId() == null
                || !FILE_NAME.matcher(name).matches()
                || OUTSIDE_THE_DATA.matcher(path).find()) {
            throw new Unreadable(
                    "it names the file " + path + ", which is no Parquet base file or log file of the table");
        }
        return new DataFile(
                partition,
                stat.getFileId(),
                path,
                name.startsWith(".") && name.contains(".log."),
                Objects.requireNonNullElse(stat.getNumWrites(), 0L),
                0,
                Objects.requireNonNullElse(stat.getFileSizeInBytes(), 0L),
                0);
    }

    private static @Nullable Schema schemaOf(@Nullable Map<String, String> extraMetadata) throws Unreadable {
        String text = sorted(extraMetadata).getOrDefault("schema", "");
        Schema schema = text.isEmpty() ? null : AvroBlock.parseSchema(text);
        return schema != null && schema.getType() == Schema.Type.RECORD ? schema : null;
    }

    private static <T> Map<String, T> sorted(@Nullable Map<String, T> map) {
        return map == null ? Map.of() : new TreeMap<>(map);
    }

    private static <T> T decode(OutsideCommit commit, Class<T> type) throws Unreadable {
        try (DataFileStream<T> records =
                new DataFileStream<>(new ByteArrayInputStream(commit.metadata()), new SpecificDatumReader<>(type))) {
            return type.cast(records.next());
        } catch (IOException | RuntimeException damage) {
            throw new Unreadable("its file on the timeline is damaged, or is not of table version 9", damage);
        }
    }
}
