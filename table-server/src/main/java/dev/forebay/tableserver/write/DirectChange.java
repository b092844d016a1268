package dev.forebay.tableserver.write;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.direct.DirectCommit;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.dedup.Repeats;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.read.Forgotten;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.Marker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One attempt to commit a direct write, as a batch change. */
final class DirectChange {
    private final WritePath path;
    private final Edits edits;
    private final HostedTable table;
    private final TableDefinition definition;
    private final DirectCommit commit;
    private final WriteIdentity identity;
    private final StagedRows staged;

    DirectChange(
            WritePath path,
            Edits edits,
            HostedTable table,
            TableDefinition definition,
            DirectCommit commit,
            WriteIdentity identity) {
        this.path = path;
        this.edits = edits;
        this.table = table;
        this.definition = definition;
        this.commit = commit;
        this.identity = identity;
        staged = new StagedRows(path, table, definition, commit);
    }

    void commit() {
        Effect effect = commit.effect();
        if (effect instanceof Effect.ReplaceWritten replace) {
            replace(replace.since(), lake -> staged.partitions());
        } else if (effect instanceof Effect.ReplaceMatching replace) {
            List<Filter> filters = replace.filters().stream().map(this::typed).toList();
            replace(
                    replace.since(),
                    lake -> table.lake().partitionsMatching(union(lake.partitions(), staged.partitions()), filters));
        } else if (effect instanceof Effect.Revise revise && !commit.files().isEmpty()) {
            if (definition.isResolved()) {
                try (HostedTable.Hold unused = holdSince(revise.read())) {
                    commitRowByRow(newWrite().ifUnchangedSince(revise.read()), false);
                }
            } else if (definition.isKeyed()) {
                reviseKeys(revise.read());
            } else {
                reviseAppends();
            }
        } else if (Repeats.areDropped(table) || definition.isResolved()) {
            commitRowByRow(newWrite(), true);
        } else {
            add();
        }
        if (!path.store.isRepeat(table.definition().id(), identity)) {
            // It has changed nothing. Its repeat must not either, whatever the table holds by then.
            entering(
                    false,
                    () -> path.appender.appendAll(
                            definition, 1, nth -> LogEntry.pack(List.of(), path.sources.allocator()), identity));
        }
    }

    /** A small write goes through the log, as a stream's batches would otherwise each make segments and a flush. */
    private void add() {
        try (SegmentDrafts drafts = table.segments().drafts();
                BulkRows rows = new BulkRows(path, table, definition.schemaVersion(), drafts);
                PendingEntries none = path.pendingEntries()) {
            staged.storeIn(rows);
            Optional<PendingEntries> few = rows.allIfFew();
            if (few.isEmpty()) {
                Marker marker = new Marker(rows.finish(), null);
                table.backlog().awaitBulkBelow(path.limits.waitingBulkBytes(), Admission.MAX_WAIT);
                entering(false, () -> path.logMarker(definition, none, marker, identity, drafts));
            } else if (few.get().size() > 0) {
                entering(
                        false,
                        () -> path.appender.appendAll(definition, few.get().size(), few.get()::open, identity));
            }
        }
    }

    /** No file can be taken as it is, since any of its rows may have to go or to change. */
    private void commitRowByRow(BufferedWrite write, boolean merges) {
        try (write) {
            staged.forEach((shard, block) -> {
                CheckedBatch batch = CheckedBatch.trusted(table, definition, block.columns());
                write.add(merges ? batch.checkStreams(0) : batch);
            });
            write.commitAs(identity);
        }
    }

    private BufferedWrite newWrite() {
        return new BufferedWrite(
                path, table, definition, ThreadLocalRandom.current().nextInt());
    }

    /** The edit replaces the table as it is now, so what has reached its partitions since the write began is given again. */
    private void replace(Position since, Function<LakeSnapshot, Set<String>> choose) {
        try (HostedTable.Hold kept = holdSince(since);
                OpenEdit edit = edits.open(definition)) {
            if (definition.isResolved()) {
                staged.forEach((shard, block) -> edit.add(staged.pack(shard, block, Rows.range(0, block.rows()))));
            } else {
                staged.storeIn(edit.rows());
            }
            Set<String> replaced = choose.apply(edit.pinned().lake());
            refuseIfReplaced(replaced, since);
            PartitionChoice choice = new PartitionChoice(table, definition, replaced);
            for (int shard = 0;
                    shard < definition.shards() && !replaced.isEmpty() && !definition.isResolved();
                    shard++) {
                ShardCursor cursor = path.sources
                        .cursor(
                                table,
                                shard,
                                Math.max(since.offset(shard), kept.from().offset(shard)),
                                edit.pinned().position().offset(shard))
                        .as(definition)
                        .without(new Forgotten(definition, table.lake(), List.of()));
                for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                    try (OpenBlock block = part.block()) {
                        giveAgain(part.narrowedTo(choice.among(block, part.rows())), since, edit.rows());
                    }
                }
            }
            edit.identified(identity).keepingChangesSince(since).commitReplacing(replaced);
        }
    }

    private void giveAgain(BlockRows later, Position since, BulkRows target) {
        if (later.rows().count() == 0) {
            return;
        }
        if (!definition.isKeyed()) {
            if (later.rows().filter(later.block()::isDelete).count() > 0) {
                throw conflict("another statement removed rows from the same partitions");
            }
            if (!table.statements().knowsAllSince(since)) {
                throw conflict(
                        "its server changed, and cannot tell if the partitions' new rows came from another overwrite");
            }
        }
        target.stopCountingEvents();
        target.add(staged.pack(later.shard(), later.block(), later.rows()));
    }

    /** The changes that the write's keys have had since the read are given again behind its own. */
    private void reviseKeys(Position read) {
        KeyChoice keys = new KeyChoice(
                definition, commit.files().stream().mapToLong(StagedFile::rows).sum());
        // A key that is chosen in error must not come back in a partition that an edit has forgotten.
        PartitionChoice partitions = new PartitionChoice(table, definition, staged.partitions());
        LaterWrites.Choice own = (block, rows) -> partitions.among(block, keys.among(block, rows));
        try (HostedTable.Hold kept = holdSince(read);
                SegmentDrafts drafts = table.segments().drafts();
                BulkRows rows = new BulkRows(path, table, definition.schemaVersion(), drafts);
                LaterWrites later = new LaterWrites(path, table, definition, read, own, List::of, drafts)) {
            staged.storeIn(rows, (shard, block) -> {
                keys.addAll(block);
                return Rows.range(0, block.rows());
            });
            List<Segment> segments = new ArrayList<>(rows.finish());
            later.catchUp();
            table.editTurns().alone(() -> {
                table.checkSchemaIs(definition);
                refuseIfReplaced(staged.partitions(), read);
                later.catchUp();
                entering(true, () -> {
                    segments.addAll(later.finish());
                    // That statement has not seen these rows, so putting it behind them would lose them.
                    if (later.foundAny() && table.statements().mayBeRevisedSince(read)) {
                        throw conflict("some of its rows changed, maybe by another UPDATE, DELETE or MERGE");
                    }
                    path.logMarker(definition, later.tail(), new Marker(segments, null), identity, drafts);
                    table.statements().revised(table.end());
                });
                return kept;
            });
        }
    }

    private void reviseAppends() {
        try (OpenEdit edit = edits.open(definition);
                RemovedBlocks removed = new RemovedBlocks(path, table, definition)) {
            staged.storeIn(edit.rows(), (shard, block) -> {
                Rows all = Rows.range(0, block.rows());
                Rows deletes = all.filter(block::isDelete);
                if (deletes.count() > 0) {
                    removed.add(
                            staged.pack(0, block, deletes), PartitionChoice.pathsOf(table, definition, block, deletes));
                }
                return all.filter(row -> !block.isDelete(row));
            });
            edit.identified(identity).commitRemovingEqual(removed, removed.partitions());
        }
    }

    private HostedTable.Hold holdSince(Position since) {
        table.checkSchemaIs(definition);
        if (!since.fits(definition) || !table.end().hasReached(since)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "%s is no position of table %s, which ends at %s".formatted(since, definition.name(), table.end()));
        }
        HostedTable.Hold hold = table.holdAll();
        if (!since.hasReached(hold.from())) {
            hold.close();
            throw table.expired("The write's position " + since);
        }
        return hold;
    }

    private void refuseIfReplaced(Set<String> partitions, Position since) {
        boolean forgotten = table.cut().edits().stream()
                .anyMatch(other -> other.start().hasReached(since)
                        && !Collections.disjoint(other.edit().forgottenPartitions(), partitions));
        if (forgotten || table.statements().anyReplacedSince(partitions, since)) {
            throw conflict("another statement replaced the same partitions");
        }
    }

    private void entering(boolean alone, Runnable step) {
        if (!alone) {
            path.admission.awaitRoom(table);
        }
        Runnable leave = table.gate().enter(alone, Admission.MAX_WAIT);
        try {
            step.run();
        } finally {
            leave.run();
        }
    }

    private Filter typed(Filter filter) {
        Column column = definition.column(filter.column());
        if (!definition.partitionColumns().contains(column)) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "An overwrite replaces whole partitions, and '%s' is no partition column of table %s"
                            .formatted(column.name(), definition.name()));
        }
        return filter.typed(column.type());
    }

    private ForebayException conflict(String reason) {
        return new ForebayException(
                ErrorCode.CONFLICT,
                "The write changed nothing in table %s, and can be run again: while it ran, %s"
                        .formatted(definition.name(), reason));
    }

    private static Set<String> union(Set<String> some, Set<String> others) {
        return Stream.concat(some.stream(), others.stream()).collect(Collectors.toSet());
    }
}
