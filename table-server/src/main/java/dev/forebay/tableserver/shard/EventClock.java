package dev.forebay.tableserver.shard;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.table.Watermark;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.EntryHeader;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.eventtime.EventCount;
import dev.forebay.tableserver.eventtime.Events;
import dev.forebay.tableserver.eventtime.TableTime;
import dev.forebay.tableserver.eventtime.TimeNote;
import dev.forebay.tableserver.eventtime.TimeRule;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * One table's event time. Only the log's thread moves it, under the table's monitor and only once the rows that move it
 * are published. So a cut's watermark never speaks of a row that lies past the cut.
 */
public final class EventClock {
    private final HostedTable table;
    private volatile TableTime time;

    /** As far as is known, which after a start is not at all. */
    private volatile Watermark inLake = Watermark.NONE;

    EventClock(HostedTable table, TableTime time) {
        this.table = table;
        this.time = time;
    }

    public TableTime time() {
        return time;
    }

    /** The note to log if the table's options are not yet those that the log has. */
    public Optional<TimeNote> newRule() {
        return TimeRule.of(table.definition())
                .filter(rule -> !rule.equals(time.rule()))
                .map(TimeNote.Rule::new);
    }

    /** For rows that do not go through the log. Empty if the table has no event time. */
    public Optional<EventCount> newCount(int schemaVersion, long nowMicros) {
        return TimeRule.of(table.definition()).map(rule -> count(rule, schemaVersion, nowMicros));
    }

    /** False if the table is not complete until then within the wait. */
    public boolean awaitComplete(long micros, Duration maxWait) {
        synchronized (table) {
            boolean reached =
                    Waits.until(table, () -> table.isGone() || time.watermark().completeMicros() >= micros, maxWait);
            table.checkOpen();
            return reached;
        }
    }

    public boolean isUnflushed() {
        return !inLake.hasReached(time.watermark());
    }

    /** Asks the lake for its watermark, if that may lag. */
    public void learnFlushed() {
        if (isUnflushed()) {
            try (LakeSnapshot committed = table.lake().pin()) {
                inLake = committed.watermark();
            }
        }
    }

    /** @param resident as in {@link ShardStore#apply} */
    Events eventsOf(EntryHeader header, List<BlockPlace> places, ByteBuffer entry, @Nullable ArrowBuf resident) {
        TimeRule rule = time.rule();
        if (rule == null || places.isEmpty()) {
            return Events.NONE;
        }
        if (resident == null) {
            try (BufferAllocator allocator = Allocators.root();
                    ArrowBuf copy = allocator.buffer(entry.remaining())) {
                copy.nioBuffer(0, entry.remaining()).put(entry.duplicate());
                return eventsOf(header, places, entry, copy);
            }
        }
        EventCount count = count(rule, header.schemaVersion(), header.timeMicros());
        List<Layout> layouts = table.schemas().layouts(header.schemaVersion());
        for (BlockPlace place : places) {
            count.add(place.shard(), PackedRows.view(layouts, resident.memoryAddress() + place.position()));
        }
        return count.events();
    }

    void published(Events events, long timeMicros, long clockMicros) {
        moveTo(time.after(events, timeMicros), clockMicros);
    }

    void noted(TimeNote note, long timeMicros, long clockMicros) {
        moveTo(time.after(note, timeMicros), clockMicros);
    }

    void staged(EntryHeader header, Events events) {
        int sequence = header.identity() instanceof WriteIdentity.Produced ? TableTime.NEXT : header.stagedBefore();
        time = time.staging(header.staging(), sequence, events);
    }

    void committed(long transaction, long timeMicros, long clockMicros) {
        moveTo(time.committing(transaction, timeMicros), clockMicros);
    }

    /** Of a view, which has its sources'. */
    void carry(Watermark watermark, long clockMicros) {
        moveTo(time.atLeast(watermark), clockMicros);
    }

    /** Of a standby's table. */
    void follow(TableTime primarys) {
        time = primarys;
    }

    private EventCount count(TimeRule rule, int schemaVersion, long nowMicros) {
        return new EventCount(
                rule,
                table.definition().columnsAt(schemaVersion),
                time.watermark().completeMicros(),
                nowMicros);
    }

    /** A watermark that moves is flushed as a change is, even with no rows. */
    private void moveTo(TableTime next, long clockMicros) {
        if (next.watermark().equals(time.watermark())) {
            time = next;
            return;
        }
        synchronized (table) {
            time = next;
            table.backlog().add(0, clockMicros);
            table.notifyAll();
        }
    }
}
