package dev.forebay.cluster.query;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.sql.query.TableSource;
import dev.forebay.tableserver.ShardAccess;
import java.util.List;

/** Pins tables of a group that this node owns. */
final class LocalPins implements GroupPins {
    private final ShardAccess shards;

    LocalPins(Owner owner) {
        shards = owner.tables();
    }

    @Override
    public List<TableSource> pin(PinCalls.Wanted wanted) {
        return wanted.pinIn(shards).stream()
                .<TableSource>map(TableSource.Local::new)
                .toList();
    }

    @Override
    public void close() {}
}
