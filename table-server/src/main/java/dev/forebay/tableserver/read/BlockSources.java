package dev.forebay.tableserver.read;

import dev.forebay.log.WriteAheadLog;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.BlockSchemas;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.shard.HostedTable;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** The places from which blocks are read, and the memory for those that must be read back. */
public record BlockSources(BlockCache cache, WriteAheadLog log, BufferAllocator allocator) {
    /** Over every change, each block with the columns that it was written with. */
    public ShardCursor cursor(HostedTable table, int shard, long from, long to) {
        return new ShardCursor(this, table, shard, from, to);
    }

    /** All of a block that is not sealed. */
    public BlockRows open(Block block, BlockSchemas schemas) {
        OpenBlock resident = cache.open(block, schemas);
        return new BlockRows(
                block.place().shard(),
                resident != null ? resident : readFromLog(block, schemas),
                Rows.range(0, block.place().rows()));
    }

    OpenBlock readFromLog(Block block, BlockSchemas schemas) {
        BlockPlace place = block.place();
        try (ArrowBuf buffer = allocator.buffer(place.bytes())) {
            log.read(block.entry(), place.position(), buffer.nioBuffer(0, place.bytes()));
            if (BlockPlace.checksumOf(buffer.nioBuffer(0, place.bytes())) != place.checksum()) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA,
                        "Entry " + block.entry().index() + " of the write-ahead log fails its checksum");
            }
            buffer.getReferenceManager().retain();
            return block.open(buffer, 0, schemas);
        }
    }
}
