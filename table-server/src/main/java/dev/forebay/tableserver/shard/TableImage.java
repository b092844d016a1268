package dev.forebay.tableserver.shard;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.segment.Segment;
import java.util.Collections;
import java.util.List;

/** A table as a checkpoint keeps it. */
public record TableImage(List<ShardImage> shards, List<LoggedEdit> edits) {
    static TableImage empty(TableDefinition table) {
        return new TableImage(Collections.nCopies(table.shards(), ShardImage.EMPTY), List.of());
    }

    public List<Segment> segments() {
        return shards.stream().flatMap(shard -> shard.segments().stream()).toList();
    }
}
