package dev.forebay.sql.query;

import dev.forebay.lake.LakeTable;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.EventTimeOptions;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.Watermark;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.eventtime.TableTime;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The columns and rows of {@code t$files}, {@code t$timeline}, {@code t$shards}, {@code t$watermarks} and {@code t$savepoints}. */
final class StatusViews {
    static final List<Column> FILES = List.of(
            column("partition", Scalar.VARCHAR),
            column("file_id", Scalar.VARCHAR),
            column("path", Scalar.VARCHAR),
            column("kind", Scalar.VARCHAR),
            column("rows", Scalar.BIGINT),
            column("deletes", Scalar.BIGINT),
            column("bytes", Scalar.BIGINT),
            column("schema_version", Scalar.INTEGER),
            column("location", Scalar.VARCHAR));
    static final List<Column> TIMELINE = List.of(
            column("instant", Scalar.VARCHAR),
            column("action", Scalar.VARCHAR),
            column("state", Scalar.VARCHAR),
            column("completed_at", Scalar.VARCHAR));
    static final List<Column> SHARDS = List.of(
            column("shard", Scalar.INTEGER),
            column("owner", Scalar.VARCHAR),
            column("earliest_offset", Scalar.BIGINT),
            column("sealed_offset", Scalar.BIGINT),
            column("flushed_offset", Scalar.BIGINT),
            column("next_offset", Scalar.BIGINT),
            column("memory_bytes", Scalar.BIGINT));

    static final List<Column> SAVEPOINTS = List.of(
            column("name", Scalar.VARCHAR), column("time", Scalar.TIMESTAMPTZ), column("position", Scalar.VARCHAR));

    private StatusViews() {}

    static List<List<?>> files(PinnedTable table, String location) {
        return table.lake().files().stream()
                .<List<?>>map(file -> List.of(
                        file.partitionPath(),
                        file.fileId(),
                        file.path(),
                        file.isLog() ? "log" : "base",
                        file.rows(),
                        file.deletes(),
                        file.bytes(),
                        file.schemaVersion(),
                        location + "/" + file.path()))
                .toList();
    }

    static List<List<?>> timeline(LakeTable table) {
        return table.timeline().stream()
                .<List<?>>map(
                        entry -> Arrays.asList(entry.instant(), entry.action(), entry.state(), entry.completedAt()))
                .toList();
    }

    static List<List<?>> shards(PinnedTable table) {
        return table.shards().stream()
                .<List<?>>map(shard -> List.of(
                        shard.shard(),
                        shard.owner(),
                        shard.earliestOffset(),
                        shard.sealedOffset(),
                        shard.flushedOffset(),
                        shard.nextOffset(),
                        shard.memoryBytes()))
                .toList();
    }

    /** Its times have the type of the table's event time. */
    static List<Column> watermarkColumns(TableDefinition table) {
        ColumnType time = EventTimeOptions.watermarkTypeOf(table);
        return List.of(
                column("watermark", time),
                column("complete_until", time),
                column("lake_complete_until", time),
                column("late_rows", Scalar.BIGINT),
                column("future_rows", Scalar.BIGINT),
                column("held_by", Scalar.VARCHAR));
    }

    static List<List<?>> watermarks(PinnedTable table) {
        TableTime time = table.time();
        boolean zoned = watermarkColumns(table.definition()).get(0).type() == Scalar.TIMESTAMPTZ;
        Function<Instant, Object> typed = at -> zoned ? at : LocalDateTime.ofInstant(at, ZoneOffset.UTC);
        // A heartbeat after the cut can have reached the lake, which then has no row that the cut lacks.
        Watermark watermark = time.watermark().atLeast(table.lake().watermark());
        return List.of(Arrays.asList(
                watermark.time().map(typed).orElse(null),
                watermark.completeUntil().map(typed).orElse(null),
                table.lake().watermark().completeUntil().map(typed).orElse(null),
                time.lateRows(),
                time.futureRows(),
                time.heldBy().orElse(null)));
    }

    static List<List<?>> savepoints(LakeTable table) {
        return table.savepoints().stream()
                .<List<?>>map(savepoint -> List.of(
                        savepoint.name(), savepoint.time(), savepoint.position().toString()))
                .toList();
    }

    static Column column(String name, ColumnType type) {
        return new Column(0, name, name, type, true);
    }
}
