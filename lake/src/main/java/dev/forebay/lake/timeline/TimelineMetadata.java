package dev.forebay.lake.timeline;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.AvroSchemas;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieCleanPartitionMetadata;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.avro.model.HoodieCompactionOperation;
import org.apache.hudi.avro.model.HoodieCompactionPlan;
import org.apache.hudi.avro.model.HoodieInstantInfo;
import org.apache.hudi.avro.model.HoodieRollbackMetadata;
import org.apache.hudi.avro.model.HoodieWriteStat;
import org.jspecify.annotations.Nullable;

/** What the files of the timeline hold, in Hudi's own Avro models. */
public final class TimelineMetadata {
    /** Every instant of ours that changes files has this key, and no other writer's does. */
    private static final String FLUSHED_KEY = "forebay.flushed";

    /** In this version of plans and of clean records, files go by their names alone. */
    private static final int NAMES_ONLY_VERSION = 2;

    private TimelineMetadata() {}

    public static void warmUp() throws IOException {
        decode(encode(flushRequest(Position.of(new TableId(0), 0))), HoodieCommitMetadata.class, Path.of(""));
    }

    /** Marks a pending commit as ours. */
    static HoodieCommitMetadata flushRequest(Position from) {
        return new HoodieCommitMetadata(Map.of(), false, ours(from), 1, "UNKNOWN");
    }

    public static HoodieCommitMetadata flush(
            TableDefinition table, TableState before, List<DataFile> files, Position to) {
        return commit(table, before, files, to, table.isKeyed() ? "UPSERT" : "INSERT");
    }

    public static HoodieCommitMetadata compaction(TableDefinition table, TableState before, List<DataFile> files) {
        HoodieCommitMetadata metadata = commit(table, before, files, before.flushed(), "COMPACT");
        metadata.setCompacted(true);
        return metadata;
    }

    static HoodieCompactionPlan compactionPlan(List<FileGroup> groups, Position flushed) {
        List<HoodieCompactionOperation> operations = new ArrayList<>();
        for (FileGroup group : groups) {
            DataFile base = group.base();
            operations.add(HoodieCompactionOperation.newBuilder()
                    .setPartitionPath(group.id().partitionPath())
                    .setFileId(group.id().fileId())
                    .setBaseInstantTime(group.baseInstant())
                    .setDataFilePath(base == null ? null : FileGroup.fileName(base.path()))
                    .setDeltaFilePaths(fileNames(group.logs()))
                    .setMetrics(Map.of())
                    .build());
        }
        return HoodieCompactionPlan.newBuilder()
                .setOperations(operations)
                .setExtraMetadata(ours(flushed))
                .setVersion(NAMES_ONLY_VERSION)
                .build();
    }

    static HoodieRollbackMetadata rollback(String time, String action, String rolledBack, int filesDeleted) {
        return new HoodieRollbackMetadata(
                time,
                0L,
                filesDeleted,
                List.of(rolledBack),
                Map.of(),
                1,
                List.of(new HoodieInstantInfo(rolledBack, action)));
    }

    public static HoodieCleanMetadata clean(
            String time, String earliestRetained, List<DataFile> deleted, Position flushed) {
        Map<String, HoodieCleanPartitionMetadata> partitions = new TreeMap<>();
        deleted.stream()
                .collect(Collectors.groupingBy(DataFile::partitionPath))
                .forEach((partition, files) -> partitions.put(
                        partition,
                        new HoodieCleanPartitionMetadata(
                                partition,
                                "KEEP_LATEST_BY_HOURS",
                                fileNames(files),
                                fileNames(files),
                                List.of(),
                                false)));
        return new HoodieCleanMetadata(
                time,
                0L,
                deleted.size(),
                earliestRetained,
                earliestRetained,
                partitions,
                NAMES_ONLY_VERSION,
                Map.of(),
                ours(flushed));
    }

    /** Empty for another writer's instant. */
    public static Optional<Position> flushed(@Nullable Map<String, String> extraMetadata) {
        return Optional.ofNullable(extraMetadata)
                .map(extra -> extra.get(FLUSHED_KEY))
                .map(Position::parse);
    }

    public static List<DataFile> files(HoodieCommitMetadata commit) {
        return new TreeMap<>(commit.getPartitionToWriteStats())
                .values().stream()
                        .flatMap(List::stream)
                        .map(stat -> new DataFile(
                                stat.getPartitionPath(),
                                stat.getFileId(),
                                stat.getPath(),
                                stat.getLogVersion() != null,
                                stat.getNumWrites(),
                                stat.getNumDeletes(),
                                stat.getFileSizeInBytes(),
                                1))
                        .toList();
    }

    public static byte[] encode(SpecificRecordBase metadata) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<SpecificRecordBase> writer =
                new DataFileWriter<>(new SpecificDatumWriter<SpecificRecordBase>(metadata.getSchema()))) {
            writer.create(metadata.getSchema(), bytes).append(metadata);
        }
        return bytes.toByteArray();
    }

    static <T extends SpecificRecordBase> T decode(byte[] bytes, Class<T> type, Path source) {
        try (DataFileStream<T> records =
                new DataFileStream<>(new ByteArrayInputStream(bytes), new SpecificDatumReader<>(type))) {
            return records.next();
        } catch (IOException | AvroRuntimeException | NoSuchElementException damage) {
            throw new ForebayException(ErrorCode.CORRUPT_DATA, "The timeline file " + source + " is damaged", damage);
        }
    }

    private static HoodieCommitMetadata commit(
            TableDefinition table, TableState before, List<DataFile> files, Position flushed, String operation) {
        Map<String, List<HoodieWriteStat>> stats = new TreeMap<>();
        for (DataFile file : files) {
            stats.computeIfAbsent(file.partitionPath(), partition -> new ArrayList<>())
                    .add(writeStat(file, before.group(FileGroup.Id.of(file))));
        }
        Map<String, String> extra = ours(flushed);
        extra.put("schema", AvroSchemas.ofTable(table));
        return new HoodieCommitMetadata(stats, false, extra, 1, operation);
    }

    private static HoodieWriteStat writeStat(DataFile file, FileGroup group) {
        HoodieWriteStat stat = new HoodieWriteStat();
        stat.setPartitionPath(file.partitionPath());
        stat.setFileId(file.fileId());
        stat.setPath(file.path());
        stat.setPrevCommit(group.files().isEmpty() ? "null" : group.baseInstant());
        stat.setNumWrites(file.rows());
        stat.setNumDeletes(file.deletes());
        stat.setNumInserts(file.isLog() || !group.files().isEmpty() ? 0 : file.rows());
        stat.setNumUpdateWrites(file.isLog() ? file.rows() - file.deletes() : 0);
        stat.setTotalWriteErrors(0L);
        stat.setTotalWriteBytes(file.bytes());
        stat.setFileSizeInBytes(file.bytes());
        if (file.isLog()) {
            DataFile base = group.base();
            stat.setLogVersion(FileGroup.versionOf(file));
            stat.setLogOffset(0L);
            stat.setLogFiles(fileNames(List.of(file)));
            stat.setBaseFile(base == null ? "" : FileGroup.fileName(base.path()));
        }
        return stat;
    }

    private static Map<String, String> ours(Position flushed) {
        return new TreeMap<>(Map.of(FLUSHED_KEY, flushed.toString()));
    }

    private static List<String> fileNames(List<DataFile> files) {
        return files.stream().map(file -> FileGroup.fileName(file.path())).toList();
    }
}
