package dev.forebay.tableserver.shard;

import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.segment.Segment;
import org.jspecify.annotations.Nullable;

/** Where a change can be read: in a block, in a segment, or in both. */
public record Location(@Nullable Block block, @Nullable Segment segment) {}
