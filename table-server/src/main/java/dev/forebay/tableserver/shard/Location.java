package dev.forebay.tableserver.shard;

import static java.util.Objects.requireNonNull;

import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.segment.Segment;
import org.jspecify.annotations.Nullable;

/** Where a change can be read: in a block, in a segment, or in both. */
public record Location(@Nullable Block block, @Nullable Segment segment) {
    /** Of the block, or else of the segment. */
    public long endOffset() {
        return block != null ? block.endOffset() : requireNonNull(segment).endOffset();
    }
}
