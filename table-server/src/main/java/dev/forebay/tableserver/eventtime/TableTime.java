package dev.forebay.tableserver.eventtime;

import dev.forebay.model.table.Watermark;
import dev.forebay.model.value.Times;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's event time after some entry of the log. It follows from the entries alone, so a replay arrives at the same.
 * The watermark is the least time of the shards that are not idle, or the greatest of all once every shard is.
 *
 * @param rule null until one is logged
 * @param staged by transaction. Their rows hold the watermark, so none of them becomes late before it commits.
 */
public record TableTime(
        @Nullable TimeRule rule,
        Watermark watermark,
        List<ShardTime> shards,
        long lateRows,
        long futureRows,
        Map<Long, Staged> staged) {
    public static final TableTime NONE = new TableTime(null, Watermark.NONE, List.of(), 0, 0, Map.of());

    /** In place of a sequence number, for a batch that is known to be its transaction's next. */
    public static final int NEXT = -1;

    /** @param heardMicros the log's time at its last event, or when it last ceased to be idle */
    public record ShardTime(long greatest, long heardMicros, boolean idle) {}

    /** What one transaction has staged. */
    public record Staged(int batches, Events events) {}

    /** With rows that have just become readable. */
    public TableTime after(Events events, long nowMicros) {
        if (events.equals(Events.NONE)) {
            return this;
        }
        List<ShardTime> next = events.greatest().isEmpty() ? shards : heard(events.greatest(), nowMicros);
        // Rows that were counted before their commit can have been overtaken since. At least one of them was.
        long late = events.late() + (events.leastOnTime() < watermark.completeMicros() ? 1 : 0);
        return new TableTime(rule, watermark, next, lateRows + late, futureRows + events.future(), staged).advanced();
    }

    public TableTime after(TimeNote note, long nowMicros) {
        if (note instanceof TimeNote.Heartbeat heartbeat) {
            return after(heartbeat.events(), nowMicros);
        }
        if (note instanceof TimeNote.Aborted aborted) {
            return without(aborted.transactions()).advanced();
        }
        if (note instanceof TimeNote.Quiet quiet) {
            List<ShardTime> next = shards.stream()
                    .map(shard -> new ShardTime(
                            shard.greatest, shard.heardMicros, shard.idle || shard.heardMicros <= quiet.sinceMicros()))
                    .toList();
            return new TableTime(rule, watermark, next, lateRows, futureRows, staged).advanced();
        }
        return new TableTime(((TimeNote.Rule) note).rule(), watermark, shards, lateRows, futureRows, staged).advanced();
    }

    /** It counts batches itself: a table forgets an aborted transaction's rows with no entry, so a replay may not have. */
    public TableTime staging(long transaction, int sequence, Events events) {
        Staged before = staged.getOrDefault(transaction, new Staged(0, Events.NONE));
        if (rule == null) {
            return this;
        }
        // Numbers are skipped by batches from before the rule, and by one that came too soon. So even a repeat holds.
        int number = sequence == NEXT ? before.batches : sequence;
        Events counted = number < before.batches ? new Events(Map.of(), events.leastOnTime(), 0, 0) : events;
        Map<Long, Staged> next = new HashMap<>(staged);
        next.put(transaction, new Staged(Math.max(before.batches, number + 1), before.events.plus(counted)));
        return with(next);
    }

    public TableTime committing(long transaction, long nowMicros) {
        Staged rows = staged.get(transaction);
        return rows == null ? this : without(List.of(transaction)).after(rows.events, nowMicros);
    }

    /** For a cluster that knows nothing of this one's transactions. */
    public TableTime withoutStaged() {
        return with(Map.of());
    }

    public TableTime atLeast(Watermark other) {
        return new TableTime(rule, watermark.atLeast(other), shards, lateRows, futureRows, staged);
    }

    public boolean anyQuietSince(long micros) {
        return shards.stream().anyMatch(shard -> !shard.idle && shard.heardMicros <= micros);
    }

    /** What keeps the watermark where it is, such as {@code shard 2}. Empty if all shards are idle. */
    public Optional<String> heldBy() {
        if (rule != null
                && !staged.isEmpty()
                && hold() <= ofShards() - rule.latenessMicros()
                && ofShards() != Long.MIN_VALUE) {
            return Optional.of("a transaction");
        }
        return IntStream.range(0, shards.size())
                .boxed()
                .filter(shard -> !shards.get(shard).idle)
                .min(Comparator.comparingLong(shard -> shards.get(shard).greatest))
                .map(shard -> "shard " + shard);
    }

    /** A table that was all idle wakes as a whole, or the first batch of a burst would speak for the other shards. */
    private List<ShardTime> heard(Map<Integer, Long> greatest, long nowMicros) {
        boolean wakes = shards.stream().allMatch(ShardTime::idle);
        List<ShardTime> next = new ArrayList<>(shards);
        if (wakes) {
            next.replaceAll(shard -> new ShardTime(shard.greatest, nowMicros, false));
        }
        int shardCount = Math.max(rule == null ? 0 : rule.shards(), Collections.max(greatest.keySet()) + 1);
        while (next.size() < shardCount) {
            next.add(new ShardTime(Long.MIN_VALUE, nowMicros, false));
        }
        greatest.forEach((shard, time) ->
                next.set(shard, new ShardTime(Math.max(time, next.get(shard).greatest), nowMicros, false)));
        return next;
    }

    private TableTime advanced() {
        long reached = ofShards();
        if (rule == null || reached == Long.MIN_VALUE) {
            return this;
        }
        long lateness = rule.latenessMicros();
        long hold = hold();
        long micros = Math.max(watermark.micros(), reached - lateness > hold ? hold + lateness : reached);
        return atLeast(new Watermark(micros, Math.max(Times.MIN_MICROS, Math.min(hold, micros - lateness))));
    }

    private long ofShards() {
        long leastAwake = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (ShardTime shard : shards) {
            leastAwake = shard.idle ? leastAwake : Math.min(leastAwake, shard.greatest);
            greatest = Math.max(greatest, shard.greatest);
        }
        return Math.min(leastAwake, greatest);
    }

    private long hold() {
        long least = Long.MAX_VALUE;
        for (Staged rows : staged.values()) {
            least = Math.min(least, rows.events.leastOnTime());
        }
        return least;
    }

    private TableTime without(List<Long> transactions) {
        Map<Long, Staged> left = new HashMap<>(staged);
        transactions.forEach(left::remove);
        return with(left);
    }

    private TableTime with(Map<Long, Staged> other) {
        return new TableTime(rule, watermark, shards, lateRows, futureRows, other);
    }

    /** No bytes for a table that has no event time. */
    public byte[] encode() {
        if (equals(NONE)) {
            return new byte[0];
        }
        int stagedBytes = staged.values().stream()
                .mapToInt(rows -> 12 + rows.events.encodedBytes())
                .sum();
        ByteBuffer out =
                ByteBuffer.allocate(40 + 17 * shards.size() + stagedBytes + (rule == null ? 0 : TimeRule.BYTES));
        out.putLong(watermark.micros()).putLong(watermark.completeMicros());
        out.putLong(lateRows).putLong(futureRows).putInt(shards.size()).putInt(staged.size());
        shards.forEach(
                shard -> out.putLong(shard.greatest).putLong(shard.heardMicros).put((byte) (shard.idle ? 1 : 0)));
        staged.forEach((transaction, rows) ->
                rows.events.writeTo(out.putLong(transaction).putInt(rows.batches)));
        return (rule == null ? out : rule.writeTo(out)).array();
    }

    public static TableTime decode(byte[] encoded) {
        if (encoded.length == 0) {
            return NONE;
        }
        ByteBuffer in = ByteBuffer.wrap(encoded);
        Watermark watermark = new Watermark(in.getLong(), in.getLong());
        long lateRows = in.getLong();
        long futureRows = in.getLong();
        int shardCount = in.getInt();
        int transactions = in.getInt();
        List<ShardTime> shards = new ArrayList<>();
        while (shards.size() < shardCount) {
            shards.add(new ShardTime(in.getLong(), in.getLong(), in.get() != 0));
        }
        Map<Long, Staged> staged = new HashMap<>();
        for (int nth = 0; nth < transactions; nth++) {
            staged.put(in.getLong(), new Staged(in.getInt(), Events.read(in)));
        }
        return new TableTime(
                in.hasRemaining() ? TimeRule.read(in) : null, watermark, shards, lateRows, futureRows, staged);
    }
}
