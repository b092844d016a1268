package dev.forebay.cluster.copy;

import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeCopies;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.WarehouseCatalog;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.Placement;
import dev.forebay.master.state.TableState;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.server.SealedRecord;
import dev.forebay.tableserver.shard.Checkpoint;
import dev.forebay.tableserver.shard.Handover;
import dev.forebay.tableserver.shard.LoggedEdit;
import dev.forebay.tableserver.shard.TableImage;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The two checkpoints with which a single node starts over a warehouse that holds its tables. */
public record Restored(MasterState.Image master, Checkpoint tables) {
    /** More changes than any shard can have had unflushed. */
    private static final long OFFSET_JUMP = 1L << 40;

    /** Verifies a backup, and only then copies its tables into an empty warehouse. */
    public static Restored fromBackup(BackupFolder backup, Lake lake) {
        BackupFolder.Manifest manifest = backup.verify();
        List<TableCopy> tables = manifest.tables().stream()
                .map(table -> table.housedBy(lake.copies()))
                .toList();
        for (TableCopy table : tables) {
            LakeCopies.Target target = lake.copies().target(table.definition());
            target.stage(table.files(), backup.sourceOf(manifest, table.definition()), new byte[0]);
            target.publish();
            target.finish();
            target.end();
            lake.catalog().keep(table.definition());
        }
        return of(manifest.databases(), manifest.nextTableId(), tables);
    }

    /** @param expirePositions makes offsets jump ahead, so that no position from before can be taken for a new one */
    public static Restored fromWarehouse(
            WarehouseCatalog.Contents catalog, Lake lake, boolean expirePositions, Instant now) {
        checkDistinct(catalog.tables(), TableDefinition::id, lake);
        checkDistinct(catalog.tables(), TableDefinition::name, lake);
        // All are read before anything is changed.
        catalog.tables().forEach(table -> flushedOf(table, lake));
        List<TableCopy> tables = catalog.tables().stream()
                .map(table -> recover(table, lake, expirePositions, Micros.of(now)))
                .toList();
        for (TableCopy table : tables) {
            if (!flushedOf(table.definition(), lake).equals(table.flushed())) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "Table " + table.definition().name()
                                + " was flushed just now, so a server still uses this warehouse. Stop it first");
            }
        }
        return of(catalog.databases(), catalog.lastTableId() + 1, tables);
    }

    private static TableCopy recover(TableDefinition table, Lake lake, boolean expirePositions, long nowMicros) {
        boolean jumps = expirePositions && !table.isAdopted();
        Position flushed = flushedOf(table, lake);
        Optional<TableImage> sealed = jumps
                ? Optional.empty()
                : SealedRecord.read(lake, table)
                        .filter(image -> image.end(table.id()).hasReached(flushed));
        if (sealed.isEmpty()) {
            lake.catalog().removeSealed(table);
        }
        Position start = jumps ? jump(lake.table(table), flushed.across(table.shards())) : flushed;
        TableImage image = sealed.orElseGet(() -> TableImage.startingAt(start, nowMicros));
        long lastEdit;
        try (LakeSnapshot snapshot = lake.table(table).pin()) {
            lastEdit = snapshot.lastEdit();
            image = image.withWatermarkAtLeast(snapshot.watermark());
        }
        // The last commit number is lost. No log takes an entry each microsecond, so the clock is ahead of it.
        long commit = Math.max(
                nowMicros,
                Math.max(
                        lastEdit,
                        image.edits().stream()
                                .mapToLong(LoggedEdit::number)
                                .max()
                                .orElse(0)));
        long time = image.segments().stream().mapToLong(Segment::lastTimeMicros).reduce(nowMicros, Math::max);
        return TableCopy.of(
                table,
                start,
                new Handover(table.id(), commit, time, Checkpoint.empty().retries(), image).encode(),
                List.of());
    }

    private static Position jump(LakeTable table, Position flushed) {
        Position ahead = new Position(
                flushed.table(),
                flushed.offsets().stream().map(offset -> offset + OFFSET_JUMP).toList());
        table.rollBackPendingFlushes();
        table.completeFlush(table.beginFlush(List.of()), List.of(), ahead);
        return ahead;
    }

    private static Position flushedOf(TableDefinition table, Lake lake) {
        try (LakeSnapshot snapshot = lake.table(table).pin()) {
            return snapshot.flushed();
        } catch (ForebayException failure) {
            throw new ForebayException(
                    failure.code(),
                    "Cannot restore table %s. %s. To go on without it, remove %s"
                            .formatted(
                                    table.name(),
                                    failure.getMessage(),
                                    lake.catalog().location(table)),
                    failure);
        }
    }

    private static void checkDistinct(List<TableDefinition> tables, Function<TableDefinition, Object> key, Lake lake) {
        Map<Object, TableDefinition> seen = new HashMap<>();
        for (TableDefinition table : tables) {
            TableDefinition other = seen.put(key.apply(table), table);
            if (other != null) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA,
                        "More than one catalog has used this warehouse: tables %s and %s share an id or a name. Remove %s or %s"
                                .formatted(
                                        table.name(),
                                        other.name(),
                                        lake.catalog().location(table),
                                        lake.catalog().location(other)));
            }
        }
    }

    private static Restored of(List<String> databases, long nextTableId, List<TableCopy> tables) {
        List<TableState> states = tables.stream()
                .map(table -> new TableState(
                        table.definition(),
                        TableState.Phase.LIVE,
                        table.flushed(),
                        Optional.empty(),
                        Placement.in(Group.FIRST)))
                .toList();
        List<String> all = Stream.concat(
                        databases.stream(),
                        tables.stream().map(table -> table.definition().name().database()))
                .distinct()
                .toList();
        // The restore counts as a decision, or a node that has none yet would not be sent this state.
        return new Restored(
                new MasterState.Image(
                        1,
                        nextTableId,
                        all,
                        states,
                        ClusterMap.EMPTY,
                        tables.stream().map(TableCopy::offsets).toList()),
                Checkpoint.of(tables.stream().map(TableCopy::decodeHandover).toList()));
    }
}
