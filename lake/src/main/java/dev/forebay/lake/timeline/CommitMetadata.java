package dev.forebay.lake.timeline;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.Commit;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.Watermark;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.avro.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.avro.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** What the file that completes a commit holds: for Hudi the files and the schema, and for us the {@link Commit}. */
final class CommitMetadata {
    /** Always as long, so that times compare as text. */
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    private CommitMetadata() {}

    static SpecificRecordBase of(
            TableDefinition table, TableState before, Intent.Pending pending, Commit commit, List<DataFile> written) {
        Map<String, List<HoodieWriteStat>> stats = new TreeMap<>();
        for (DataFile file : written) {
            stats.computeIfAbsent(file.partitionPath(), partition -> new ArrayList<>())
                    .add(writeStat(file, before.group(FileGroup.Id.of(file))));
        }
        Commit.Flush flush = commit.flush();
        Map<String, String> extra = TimelineMetadata.ours(flush == null ? before.flushed() : flush.to(), commit);
        extra.putAll(SchemaHistory.commitMetadata(table, before, pending, commit));
        Watermark watermark = pending.intent().watermark();
        watermark.time().ifPresent(time -> extra.put("forebay.watermark", TIME.format(time)));
        watermark.completeUntil().ifPresent(time -> extra.put("forebay.complete-until", TIME.format(time)));
        boolean replaces = pending.action().equals(HoodieTimeline.REPLACE_COMMIT_ACTION);
        String operation = switch (pending.intent().kind()) {
            case FLUSH -> table.isKeyed() ? "UPSERT" : replaces ? "INSERT_OVERWRITE" : "INSERT";
            case COMPACTION -> "COMPACT";
            case REARRANGEMENT -> "CLUSTER";
        };
        return replaces
                ? new HoodieReplaceCommitMetadata(stats, false, extra, 1, operation, endedGroups(before, commit))
                : new HoodieCommitMetadata(stats, operation.equals("COMPACT"), extra, 1, operation);
    }

    /** By partition, the file ids that lose a file and are left with none. */
    private static Map<String, List<String>> endedGroups(TableState before, Commit commit) {
        Set<FileGroup.Id> left = before.live().after(commit.files()).groups().keySet();
        return commit.files().removed().stream()
                .map(FileGroup.Id::of)
                .distinct()
                .filter(id -> !left.contains(id))
                .collect(Collectors.groupingBy(
                        FileGroup.Id::partitionPath,
                        TreeMap::new,
                        Collectors.mapping(FileGroup.Id::fileId, Collectors.toList())));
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
            stat.setLogFiles(List.of(FileGroup.fileName(file.path())));
            stat.setBaseFile(base == null ? "" : FileGroup.fileName(base.path()));
        }
        return stat;
    }
}
