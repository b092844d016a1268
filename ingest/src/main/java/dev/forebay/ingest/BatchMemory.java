package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;

/** Bounds the memory of one foreign batch, since a few bytes of a file or a dictionary can stand for any amount. */
final class BatchMemory {
    private static final long MAX_BYTES = 512L << 20;

    private BatchMemory() {}

    static BufferAllocator under(BufferAllocator parent) {
        return parent.newChildAllocator("foreign batch", 0, MAX_BYTES);
    }

    static ForebayException exceeded(OutOfMemoryException cause) {
        return new ForebayException(
                ErrorCode.LIMIT_EXCEEDED,
                "One Arrow batch can take at most %d MiB of memory; write smaller batches".formatted(MAX_BYTES >> 20),
                cause);
    }
}
