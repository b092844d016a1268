package dev.forebay.tableserver.dedup;

import java.nio.file.Path;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The room for the keys of all tables of a server: half for hash tables, and half for the filters of those that were
 * spilled. Nobody gets more than half of what is free, so something is always left for the next.
 */
final class KeyMemory implements AutoCloseable {
    final Path scratchFolder;
    final Share slots;
    final Share filters;

    KeyMemory(long bytes, Path scratchFolder, BufferAllocator allocator) {
        this.scratchFolder = scratchFolder;
        slots = new Share(bytes / 2, allocator.newChildAllocator("dedup-slots", 0, Long.MAX_VALUE));
        filters = new Share(bytes / 2, allocator.newChildAllocator("dedup-filters", 0, Long.MAX_VALUE));
    }

    record Share(long bytes, BufferAllocator allocator) {
        /** @param ownBytes what the caller will give back for it */
        long mostFor(long ownBytes) {
            return Math.max(0, bytes - allocator.getAllocatedMemory() + ownBytes) / 2;
        }

        ArrowBuf zeroed(long size) {
            return allocator.buffer(size).setZero(0, size);
        }
    }

    long usedBytes() {
        return slots.allocator.getAllocatedMemory() + filters.allocator.getAllocatedMemory();
    }

    @Override
    public void close() {
        slots.allocator.close();
        filters.allocator.close();
    }
}
