package dev.forebay.tableserver.precommit;

import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.segment.Segment;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one table holds of one transaction at one moment. None of it has offsets. In each shard, the rows of the
 * segments came before those of the blocks.
 *
 * @param bytes of all its blocks, sealed or not
 */
public record PreCommit(long transaction, int batches, long bytes, List<Segment> segments, List<Block> blocks) {
    /** With these segments in the place of its blocks. */
    public PreCommit sealedAs(List<Segment> written) {
        return new PreCommit(
                transaction,
                batches,
                bytes,
                Stream.concat(segments.stream(), written.stream()).toList(),
                List.of());
    }
}
