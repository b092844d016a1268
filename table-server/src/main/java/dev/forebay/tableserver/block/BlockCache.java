package dev.forebay.tableserver.block;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that are in memory, within a budget. The oldest go first, and only new writes come in, so a reader that
 * replays history cannot push out fresh rows.
 */
public final class BlockCache {
    private static final int OVERHEAD_BYTES = 512;

    private final long budgetBytes;
    private final Map<Block, ArrowBuf> entries = new LinkedHashMap<>();
    private long usedBytes;
    private long evictions;

    public BlockCache(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    /** Keeps a block by holding on to its log entry's buffer. */
    public synchronized void add(Block block, ArrowBuf entry) {
        entry.getReferenceManager().retain();
        entries.put(block, entry);
        usedBytes += weight(block);
        while (usedBytes > budgetBytes) {
            remove(entries.keySet().iterator().next());
            evictions++;
        }
    }

    public @Nullable OpenBlock open(Block block, BlockSchemas schemas) {
        ArrowBuf entry;
        synchronized (this) {
            entry = entries.get(block);
            if (entry == null) {
                return null;
            }
            entry.getReferenceManager().retain();
        }
        return block.open(entry, block.place().position(), schemas);
    }

    public synchronized boolean holds(Block block) {
        return entries.containsKey(block);
    }

    public synchronized void remove(Block block) {
        ArrowBuf entry = entries.remove(block);
        if (entry != null) {
            entry.close();
            usedBytes -= weight(block);
        }
    }

    public synchronized long usedBytes() {
        return usedBytes;
    }

    public synchronized long evictions() {
        return evictions;
    }

    public static long weight(Block block) {
        return (long) block.place().bytes() + OVERHEAD_BYTES;
    }
}
