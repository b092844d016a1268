package dev.forebay.tableserver.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Turns where a reader wants to start into offsets. */
public final class StartPositions {
    private StartPositions() {}

    public static Position resolve(BlockSources sources, HostedTable table, Start start) {
        if (start instanceof Start.At at) {
            return kept(table, at.position(), shard -> true);
        }
        if (start instanceof Start.Since since) {
            try (HostedTable.Hold hold = table.holdAll()) {
                if (Micros.of(since.time()) <= table.expiredThroughMicros()
                        && table.definition().options().cleanupPolicy().expires()) {
                    throw table.expired("The time " + since.time());
                }
                return since(sources, table, hold.from(), table.end(), since.time());
            }
        }
        return switch ((Start.Named) start) {
            case EARLIEST -> table.earliest();
            case LATEST -> table.end();
            case SNAPSHOT -> throw new IllegalArgumentException("A snapshot is read by the SQL engine");
        };
    }

    /** The first changes between two positions that were committed at or after a time. */
    public static Position since(BlockSources sources, HostedTable table, Position from, Position to, Instant time) {
        long[] offsets = new long[table.definition().shards()];
        Arrays.setAll(
                offsets, shard -> search(sources, table, shard, from.offset(shard), to.offset(shard), Micros.of(time)));
        return Position.of(from.table(), offsets);
    }

    /** Commit times never fall, so a binary search over the blocks finds it. */
    static long search(BlockSources sources, HostedTable table, int shard, long from, long to, long micros) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            Segment segment = table.locate(shard, middle).segment();
            if (segment != null && segment.isEmptied()) {
                boolean isBefore = segment.lastTimeMicros() < micros;
                low = isBefore ? Math.min(high, segment.endOffset()) : low;
                high = isBefore ? high : Math.max(low, segment.firstOffset());
                continue;
            }
            try (OpenBlock block = requireNonNull(
                            sources.cursor(table, shard, middle, high).next())
                    .block()) {
                int row = block.commits().firstRowSince(micros);
                long found = Math.max(low, Math.min(high, block.firstOffset() + row));
                low = row > 0 ? found : low;
                high = row < block.rows() ? found : high;
            }
        }
        return low;
    }

    /** Refuses a position that the table has never reached. */
    public static Position within(HostedTable table, Position position) {
        Position end = table.end();
        if (!position.fits(table.definition())) {
            throw refusal(table, position, "belongs to another table, or to one that was dropped, and not to");
        }
        if (!end.hasReached(position)) {
            throw refusal(table, position, "is past " + end + ", the end of");
        }
        return position.across(end.offsets().size());
    }

    /** A shard that is not read starts at its end, so that its offset need not be kept. */
    static Position kept(HostedTable table, Position position, IntPredicate isRead) {
        long[] offsets = within(table, position).toArray();
        Position end = table.end();
        for (int shard = 0; shard < offsets.length; shard++) {
            offsets[shard] = isRead.test(shard) ? offsets[shard] : end.offset(shard);
            table.checkKept(shard, offsets[shard]);
        }
        return Position.of(position.table(), offsets);
    }

    private static ForebayException refusal(HostedTable table, Position position, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT,
                "Position %s %s table %s"
                        .formatted(position, reason, table.definition().name()));
    }
}
