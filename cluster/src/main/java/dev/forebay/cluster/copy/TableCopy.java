package dev.forebay.cluster.copy;

import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.shard.Handover;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * All that makes a table elsewhere: its definition, the files of a committed state of its lake with that state's history,
 * its change segments, and what its table server knows.
 *
 * @param flushed how far that state of the lake has come
 * @param handover an encoded {@link Handover}
 */
record TableCopy(TableDefinition definition, Position flushed, byte[] handover, List<CopiedFile> files) {
    Handover decodeHandover() {
        return Handover.decode(ByteBuffer.wrap(handover));
    }

    Position end() {
        return decodeHandover().image().end(definition.id());
    }

    TableCopy housedBy(LakeCopies lake) {
        return new TableCopy(lake.housed(definition), flushed, handover, files);
    }
}
