package dev.forebay.cluster.copy;

import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.master.consumers.TableOffsets;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.shard.Handover;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * All that makes a table elsewhere: its definition, the files of a committed state of its lake with that state's history,
 * its change segments, what its table server knows, and how far consumer groups have read it.
 *
 * @param flushed how far that state of the lake has come
 * @param handover an encoded {@link Handover}
 */
record TableCopy(
        TableDefinition definition, Position flushed, byte[] handover, List<CopiedFile> files, TableOffsets offsets) {
    /** With no consumer group's offsets. */
    static TableCopy of(TableDefinition definition, Position flushed, byte[] handover, List<CopiedFile> files) {
        return new TableCopy(definition, flushed, handover, files, TableOffsets.none(definition.id()));
    }

    TableCopy with(TableOffsets consumed) {
        return new TableCopy(definition, flushed, handover, files, consumed);
    }

    Handover decodeHandover() {
        return Handover.decode(ByteBuffer.wrap(handover));
    }

    Position end() {
        return decodeHandover().image().end(definition.id());
    }

    TableCopy housedBy(LakeCopies lake) {
        return new TableCopy(lake.housed(definition), flushed, handover, files, offsets);
    }
}
