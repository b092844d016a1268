package dev.forebay.tableserver.read;

import dev.forebay.log.WriteAheadLog;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** The places from which blocks are read, and the memory for those that must be read back. */
public record BlockSources(BlockCache cache, WriteAheadLog log, BufferAllocator allocator) {
    public ShardCursor cursor(HostedTable table, int shard, long from, long to) {
        return new ShardCursor(this, table, shard, from, to, new RowFilter(table.definition(), List.of()));
    }

    OpenBlock readFromLog(Block block, List<Layout> layouts) {
        BlockPlace place = block.place();
        try (ArrowBuf buffer = allocator.buffer(place.bytes())) {
            log.read(block.entry(), place.position(), buffer.nioBuffer(0, place.bytes()));
            if (BlockPlace.checksumOf(buffer.nioBuffer(0, place.bytes())) != place.checksum()) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA,
                        "Entry " + block.entry().index() + " of the write-ahead log fails its checksum");
            }
            buffer.getReferenceManager().retain();
            return block.open(buffer, 0, layouts);
        }
    }
}
