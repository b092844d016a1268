package dev.forebay.model.batch;

import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Makes Arrow allocators that count memory as it is used. */
public final class Allocators {
    private Allocators() {}

    /** Arrow's default rounds each buffer up to a power of two, which would waste a quarter of a budget. */
    public static BufferAllocator root(long limitBytes) {
        return new RootAllocator(AllocationListener.NOOP, limitBytes, size -> (size + 63) & ~63L);
    }

    public static BufferAllocator root() {
        return root(Long.MAX_VALUE);
    }
}
