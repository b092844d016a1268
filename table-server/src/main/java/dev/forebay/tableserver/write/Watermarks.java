package dev.forebay.tableserver.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.EventTimeOptions;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.eventtime.Events;
import dev.forebay.tableserver.eventtime.TableTime;
import dev.forebay.tableserver.eventtime.TimeNote;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what moves watermarks other than rows: heartbeats, shards that have fallen idle, and aborted transactions. */
public final class Watermarks {
    private static final Logger LOG = LoggerFactory.getLogger(Watermarks.class);

    private final WritePath path;
    private final Clock clock;

    /** Only {@link #tick} uses these two. */
    private final Map<HostedTable, Reach> reaches = new WeakHashMap<>();

    private Instant lastTick;

    public Watermarks(WritePath path, Clock clock) {
        this.path = path;
        this.clock = clock;
        lastTick = clock.instant();
    }

    /** @param shard empty for all */
    public void heartbeat(TableDefinition asked, Instant time, Optional<Integer> shard) {
        HostedTable table = path.writableBySource(asked);
        TableDefinition definition = table.definition();
        Instant latest = clock.instant().plus(EventTimeOptions.of(definition).ahead());
        if (time.isAfter(latest)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A heartbeat of table %s cannot be for %s, which is further in the future than 'event-time.ahead'"
                            .formatted(definition.name(), time));
        }
        if (shard.isPresent() && shard.get() >= definition.shards()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Table %s has no shard %d".formatted(definition.name(), shard.get()));
        }
        Map<Integer, Long> greatest = shard.map(IntStream::of)
                .orElseGet(() -> IntStream.range(0, definition.shards()))
                .boxed()
                .collect(Collectors.toMap(each -> each, each -> Micros.of(time)));
        log(table, List.of(new TimeNote.Heartbeat(new Events(greatest, Long.MAX_VALUE, 0, 0))), Admission.MAX_WAIT);
    }

    /** Logs what is due in any table. What cannot be logged now is due again at the next call. */
    public void tick() {
        Instant before = lastTick;
        lastTick = clock.instant();
        for (HostedTable table : path.store.tables()) {
            Optional<EventTimeOptions> options = EventTimeOptions.find(table.definition());
            if (options.isEmpty()) {
                continue;
            }
            Reach reach = reaches.computeIfAbsent(table, arrived -> new Reach(before, arrived.end()));
            if (path.store.standby().follows(table.definition())
                    || !table.gate().isOpen()) {
                reach.lostAt(clock.instant());
                continue;
            }
            try {
                List<TimeNote> due = dueIn(table, reach, options.get().idle());
                if (!due.isEmpty() || table.clock().newRule().isPresent()) {
                    log(table, due, Duration.ZERO);
                }
            } catch (ForebayException failure) {
                LOG.debug("The watermark of table {} waits", table.definition().name(), failure);
            }
        }
    }

    private List<TimeNote> dueIn(HostedTable table, Reach reach, Duration idle) {
        List<TimeNote> due = new ArrayList<>();
        // Read first, since a batch reaches the pre-commits before it reaches this.
        TableTime time = table.clock().time();
        List<Long> aborted = time.staged().keySet().stream()
                .filter(transaction -> table.preCommits().sizeOf(transaction).batches() == 0)
                .toList();
        if (!aborted.isEmpty()) {
            // A table that has left has no pre-commits either.
            table.checkOpen();
            due.add(new TimeNote.Aborted(aborted));
        }
        Instant now = clock.instant();
        Instant quietSince = now.minus(idle);
        boolean holdsWritersBack = table.use().anyWriteWaits() || TableQuota.isOverdrawn(table);
        if (reach.hasLasted(idle, now, table.end(), holdsWritersBack) && time.anyQuietSince(Micros.of(quietSince))) {
            due.add(new TimeNote.Quiet(Micros.of(quietSince)));
        }
        return due;
    }

    /** Inside the gate, so that a handover misses none of them. */
    private void log(HostedTable table, List<TimeNote> notes, Duration maxWait) {
        Runnable leave = table.gate().enter(false, maxWait);
        try {
            path.appender.logNewTimeRule(table);
            notes.forEach(
                    note -> path.appender.appendTimeNote(table.definition().id(), note));
        } finally {
            leave.run();
        }
    }
}
