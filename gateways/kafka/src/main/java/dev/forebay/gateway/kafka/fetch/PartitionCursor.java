package dev.forebay.gateway.kafka.fetch;

import dev.forebay.model.batch.ChangeBlock;
import dev.forebay.model.service.ServedTable;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's reading of one shard. From fetch to fetch it keeps its place in a segment, and the block in which the
 * last one stopped, so that history is read and decompressed once.
 */
final class PartitionCursor {
    /** Bounds the time of a fetch that finds little but erased rows. */
    private static final int MOST_BLOCK_BYTES_PER_READ = 64 << 20;

    /** A record's own bytes, and JSON's names, beyond what the row takes in a block. */
    private static final int EXPECTED_GROWTH = 2;

    private final ServedTable.Cursor cursor;
    private final RecordEncoder encoder;
    private final FetchMemory memory;
    private @Nullable ChangeBlock kept;

    PartitionCursor(ServedTable.Cursor cursor, RecordEncoder encoder, FetchMemory memory) {
        this.cursor = cursor;
        this.encoder = encoder;
        this.memory = memory;
    }

    /** Adds the changes from the buffer's next offset up to {@code end}, or as many as fit. */
    void readInto(RecordBuffer out, long end) {
        for (long readBytes = 0; out.nextOffset() < end && readBytes < MOST_BLOCK_BYTES_PER_READ; ) {
            ChangeBlock block = open(out.nextOffset(), end);
            if (block == null) {
                out.skipTo(end);
                return;
            }
            boolean isFull = false;
            try {
                readBytes += block.bytes();
                out.expect(EXPECTED_GROWTH * (end - out.nextOffset()) * (block.bytes() / block.rows() + 1));
                int from = (int) Math.max(0, out.nextOffset() - block.firstOffset());
                int to = (int) Math.min(block.rows(), end - block.firstOffset());
                int stop = encoder.encode(block, from, to, out);
                out.skipTo(block.firstOffset() + stop);
                isFull = stop < to;
            } finally {
                if (isFull && memory.tryKeep(block.bytes())) {
                    kept = block;
                } else {
                    block.close();
                }
            }
            if (isFull) {
                return;
            }
        }
    }

    void releaseBlock() {
        ChangeBlock block = takeKept();
        if (block != null) {
            block.close();
        }
    }

    private @Nullable ChangeBlock open(long offset, long end) {
        if (kept != null && offset >= kept.firstOffset() && offset < kept.firstOffset() + kept.rows()) {
            return takeKept();
        }
        releaseBlock();
        return cursor.open(offset, end);
    }

    private @Nullable ChangeBlock takeKept() {
        ChangeBlock block = kept;
        kept = null;
        if (block != null) {
            memory.endKeeping(block.bytes());
        }
        return block;
    }
}
