package dev.forebay.cluster.query;

import static java.util.Objects.requireNonNull;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.query.TableSource;
import dev.forebay.tableserver.HeldCut;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.ShardAccess;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pins tables of a group that this node owns. */
final class LocalPins implements GroupPins {
    private final ShardAccess shards;
    private @Nullable HeldCut held;

    LocalPins(Owner owner) {
        shards = owner.tables();
    }

    @Override
    public long hold(List<TableDefinition> tables) {
        held = shards.hold(tables);
        return held.decided();
    }

    @Override
    public List<TableSource> pin(PinCalls.Wanted wanted) {
        return pinned(wanted).stream().<TableSource>map(TableSource.Local::new).toList();
    }

    @Override
    public void close() {
        if (held != null) {
            held.close();
        }
    }

    private List<PinnedTable> pinned(PinCalls.Wanted wanted) {
        if (wanted instanceof PinCalls.AtDecision at) {
            return requireNonNull(held).pin(at.number());
        } else if (wanted instanceof PinCalls.AtTime at) {
            return List.of(shards.pinAt(at.tables().get(0), at.time()));
        } else if (wanted instanceof PinCalls.AtPosition at) {
            return List.of(shards.pinAt(at.tables().get(0), at.position()));
        }
        return shards.pin(wanted.tables());
    }
}
