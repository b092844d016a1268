package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.direct.DirectCommit;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.key.KeyShards;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.CommitRuns;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.segment.RecordTimes;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentReader;
import dev.forebay.tableserver.segment.StagingFolder;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The files of one direct write's commit. Another process made them, so every byte and every row is checked. */
final class StagedRows {
    /** A smaller file is joined with others, since every segment is listed in each checkpoint. */
    private static final long LEAST_KEPT_BYTES = 1 << 20;

    private final WritePath path;
    private final HostedTable table;
    private final TableDefinition definition;
    private final DirectCommit commit;
    private final StagingFolder staging;
    private final Set<String> partitions = new HashSet<>();
    private long rows;

    /** Sees each block once it is checked. */
    interface Onlooker {
        /** Gives the rows that are to be stored. */
        Rows look(int shard, OpenBlock block);
    }

    StagedRows(WritePath path, HostedTable table, TableDefinition definition, DirectCommit commit) {
        this.path = path;
        this.table = table;
        this.definition = definition;
        this.commit = commit;
        staging = table.segments().staging();
        if (definition.partitionColumns().isEmpty()) {
            partitions.add("");
        }
    }

    /** The paths of those that have rows, once the files have been read for any effect but {@code Add}. */
    Set<String> partitions() {
        return partitions;
    }

    void storeIn(BulkRows target) {
        storeIn(target, (shard, block) -> Rows.range(0, block.rows()));
    }

    /** A large file becomes a segment as it is. The rows of the others are copied. */
    void storeIn(BulkRows target, Onlooker onlooker) {
        Set<String> staged = staging.names();
        Map<String, Segment> toMove = new LinkedHashMap<>();
        boolean mayKeep = commit.files().stream().mapToLong(StagedFile::bytes).sum() > path.limits.bulkBytes() / 2
                && !removesEqualRows()
                && !GeneratedColumns.anyAmong(definition.columns());
        boolean anyMissing =
                !commit.files().stream().map(commit.write()::fileName).allMatch(staged::contains);
        // An attempt that failed may have moved some files. A sweep may be about to take those, so they are only
        // copied.
        Set<String> movedBefore = mayKeep || anyMissing ? table.segments().names() : Set.of();
        Set<String> listed = table.listedSegments().stream()
                .map(Segment::fileName)
                .filter(movedBefore::contains)
                .collect(Collectors.toSet());
        for (StagedFile file : commit.files()) {
            String name = commit.write().fileName(file);
            Segment segment = segmentOf(file);
            boolean moved = movedBefore.contains(segment.fileName());
            if (listed.contains(segment.fileName()) || !(moved || staged.contains(name))) {
                throw missing(name);
            }
            boolean keep = mayKeep && !moved && file.bytes() >= LEAST_KEPT_BYTES;
            read(segment, staged.contains(name) ? name : null, (shard, block) -> {
                Rows wanted = onlooker.look(shard, block);
                if (keep) {
                    target.countEvents(shard, block);
                } else if (wanted.count() > 0) {
                    target.add(pack(shard, block, wanted));
                }
            });
            if (keep) {
                target.add(segment);
                toMove.put(name, segment);
            }
        }
        toMove.forEach((name, segment) -> target.drafts().moveIn(staging, name, segment));
    }

    /** Shows each block once it is checked, and leaves the files where they are. */
    void forEach(BiConsumer<Integer, OpenBlock> sink) {
        Set<String> staged = staging.names();
        for (StagedFile file : commit.files()) {
            String name = commit.write().fileName(file);
            if (!staged.contains(name)) {
                throw missing(name);
            }
            read(segmentOf(file), name, sink);
        }
    }

    LogEntry pack(int shard, OpenBlock block, Rows picked) {
        BatchBuilder builder = new BatchBuilder(table.schemas().layouts(definition.schemaVersion()));
        builder.add(block.columns(), picked);
        return LogEntry.pack(List.of(new LogEntry.ShardRows(shard, builder)), path.sources.allocator());
    }

    private static Segment segmentOf(StagedFile file) {
        return new Segment(file.shard(), file.id(), 0, file.rows(), 0, file.bytes(), 0, false, RecordTimes.UNKNOWN);
    }

    private ForebayException missing(String name) {
        return new ForebayException(
                ErrorCode.ABORTED,
                "Nothing was stored in table %s, since the file %s is not in %s"
                        .formatted(definition.name(), name, staging.location()));
    }

    private boolean removesEqualRows() {
        return !definition.isKeyed() && commit.effect() instanceof Effect.Revise;
    }

    /** @param name in the staging folder; null if the file is among the segments */
    private void read(Segment segment, @Nullable String name, BiConsumer<Integer, OpenBlock> sink) {
        try {
            if (segment.shard() >= definition.shards()) {
                throw new ForebayException(ErrorCode.CORRUPT_DATA, "The table has no shard " + segment.shard());
            }
            SegmentReader reader = name == null
                    ? new SegmentReader(table.segments().files(), segment)
                    : new SegmentReader(staging, name, segment);
            reader.readUntrusted(definition.schemaVersion(), table.schemas(), path.sources.allocator(), block -> {
                table.checkOpen();
                RowRules.check(definition, block.columns(), rows, path.limits.rowBytes());
                complete(segment.shard(), block, (shard, whole) -> {
                    check(shard, whole);
                    sink.accept(shard, whole);
                });
                rows += block.rows();
            });
        } catch (ForebayException failure) {
            throw failure.code() != ErrorCode.CORRUPT_DATA
                    ? failure
                    : new ForebayException(
                            ErrorCode.INVALID_FILE,
                            "Nothing was stored in table %s. %s".formatted(definition.name(), failure.getMessage()),
                            failure);
        }
    }

    /** Shows a block with its generated columns. A task cannot tell the shard of a key that holds one. */
    private void complete(int shard, OpenBlock block, BiConsumer<Integer, OpenBlock> sink) {
        if (!GeneratedColumns.anyAmong(definition.columns())) {
            sink.accept(shard, block);
            return;
        }
        try (IncomingBatch incoming =
                IncomingBatch.of(path, table, CheckedBatch.trusted(table, definition, block.columns()), rows)) {
            if (commit.effect() instanceof Effect.Revise) {
                incoming.checkAsUpdate();
            }
            OpenBlock whole = new OpenBlock(
                    block.buffer(),
                    block.bytes(),
                    block.schemaVersion(),
                    incoming.checked().columns(),
                    block.firstOffset(),
                    block.commits());
            if (!GeneratedColumns.anyAmong(definition.recordKeyColumns())) {
                sink.accept(shard, whole);
                return;
            }
            try (LogEntry routed = Router.route(incoming.checked(), 0, path.sources.allocator())) {
                for (BlockPlace place : routed.blocks()) {
                    ColumnView[] columns = routed.view(place, incoming.checked().layouts());
                    sink.accept(
                            place.shard(),
                            new OpenBlock(
                                    routed.buffer(),
                                    place.bytes(),
                                    block.schemaVersion(),
                                    columns,
                                    0,
                                    CommitRuns.of(place.rows(), 0, 0)));
                }
            }
        }
    }

    private void check(int shard, OpenBlock block) {
        Rows all = Rows.range(0, block.rows());
        RowRules.checkDeletesHaveOrdering(definition, block.columns());
        if (definition.isKeyed()) {
            if (Arrays.stream(KeyShards.of(definition, block.columns(), all)).anyMatch(own -> own != shard)) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA, "A file of shard " + shard + " has another shard's key");
            }
        } else if (!removesEqualRows()) {
            CheckedBatch.refuseDeletes(definition, block.columns(), rows);
        }
        if (!(commit.effect() instanceof Effect.Add)) {
            partitions.addAll(PartitionChoice.pathsOf(table, definition, block, all));
        }
    }
}
