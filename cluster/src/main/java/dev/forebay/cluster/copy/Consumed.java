package dev.forebay.cluster.copy;

import dev.forebay.master.consumers.TableOffsets;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.table.TableId;
import java.util.Map;
import java.util.stream.Collectors;

/** The offsets of all consumer groups at one of the master's decisions. */
record Consumed(long decided, Map<TableId, TableOffsets> tables) {
    static Consumed in(MasterState state) {
        return state.readConsumers(consumers -> new Consumed(
                state.decided(),
                consumers.offsetsByTable().stream()
                        .collect(Collectors.toMap(TableOffsets::table, offsets -> offsets))));
    }

    Messages.Part addTo(Messages.Part part) {
        return new Messages.Part(
                part.lease(),
                part.tables().stream()
                        .map(table -> table.with(
                                tables.getOrDefault(table.definition().id(), table.offsets())))
                        .toList());
    }
}
