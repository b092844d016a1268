package dev.forebay.gateway.kafka.fetch;

import dev.forebay.model.service.ServedTable;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** The cursors of one connection. Its {@link Reader} guards them. */
final class Cursors {
    /** A block that is kept holds memory, and rows that a purge may have erased since. */
    static final Duration KEPT_FOR = Duration.ofSeconds(5);

    private final FetchMemory memory;
    private final Map<TableId, OfTable> tables = new HashMap<>();

    Cursors(FetchMemory memory) {
        this.memory = memory;
    }

    /** As {@link PartitionCursor#readInto}. A shard that gets nowhere has not had its turn. */
    void readInto(RecordBuffer out, ServedTable served, int shard, long end) {
        OfTable table = tables.get(served.definition().id());
        if (table == null || !table.served.equals(served)) {
            if (table != null) {
                table.shards.values().forEach(used -> used.cursor.releaseBlock());
            }
            table = new OfTable(served, encoderOf(served), new HashMap<>());
            tables.put(served.definition().id(), table);
        }
        Used before = table.shards.get(shard);
        PartitionCursor cursor =
                before != null ? before.cursor : new PartitionCursor(served.cursor(shard), table.encoder, memory);
        long now = System.nanoTime();
        long from = out.nextOffset();
        table.shards.put(shard, new Used(cursor, now, before != null ? before.turnNanos : Long.MIN_VALUE));
        cursor.readInto(out, end);
        if (out.nextOffset() > from) {
            table.shards.put(shard, new Used(cursor, now, now));
        }
    }

    /** When a shard was last read; the least long if that was long ago, or never. */
    long lastReadNanos(TableId table, int shard) {
        OfTable known = tables.get(table);
        Used used = known == null ? null : known.shards.get(shard);
        return used == null ? Long.MIN_VALUE : used.turnNanos;
    }

    boolean isEmpty() {
        return tables.isEmpty();
    }

    void dropUnusedFor(Duration time) {
        long now = System.nanoTime();
        for (OfTable table : tables.values()) {
            for (Iterator<Used> all = table.shards.values().iterator(); all.hasNext(); ) {
                Used used = all.next();
                if (now - used.nanos >= time.toNanos()) {
                    used.cursor.releaseBlock();
                    all.remove();
                }
            }
        }
        tables.values().removeIf(table -> table.shards.isEmpty());
    }

    private RecordEncoder encoderOf(ServedTable served) {
        return served.definition().isRawTopic()
                ? new RawRecords()
                : new JsonRecords(served.definition(), memory.allocator());
    }

    private record OfTable(ServedTable served, RecordEncoder encoder, Map<Integer, Used> shards) {}

    private record Used(PartitionCursor cursor, long nanos, long turnNanos) {}
}
