package dev.forebay.master.consumers;

import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.Map;

/**
 * Every group's offsets in one table, as a backup or a standby gets them.
 *
 * @param version rises with each change to them, from 0
 */
public record TableOffsets(TableId table, long version, Map<String, List<CommittedOffset>> byGroup) {
    public static TableOffsets none(TableId table) {
        return new TableOffsets(table, 0, Map.of());
    }
}
