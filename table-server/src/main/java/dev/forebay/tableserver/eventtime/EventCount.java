package dev.forebay.tableserver.eventtime;

import dev.forebay.model.batch.BlockColumns;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Goes through blocks, and finds their {@link Events}. A delete is no event, nor is a row with no time. */
public final class EventCount {
    private final int index;
    private final long completeMicros;
    private final long latestMicros;
    private final Map<Integer, Long> greatest = new HashMap<>();
    private long leastOnTime = Long.MAX_VALUE;
    private long late;
    private long future;

    /** @param columns of the blocks, which can be older than the column of the event time */
    public EventCount(TimeRule rule, List<Column> columns, long completeMicros, long nowMicros) {
        int found = columns.size() - 1;
        while (found >= 0 && columns.get(found).id() != rule.columnId()) {
            found--;
        }
        index = found;
        this.completeMicros = completeMicros;
        latestMicros = nowMicros + rule.aheadMicros();
    }

    /** @param block ends with the delete flag */
    public void add(int shard, ColumnView[] block) {
        if (index < 0) {
            return;
        }
        ColumnView times = block[index];
        ColumnView deleted = BlockColumns.deleteFlag(block);
        long most = Long.MIN_VALUE;
        for (int row = 0; row < times.rows(); row++) {
            if (times.isNull(row) || deleted.getBoolean(row)) {
                continue;
            }
            long time = times.getLong(row);
            if (time > latestMicros) {
                future++;
                continue;
            }
            most = Math.max(most, time);
            if (time < completeMicros) {
                late++;
            } else {
                leastOnTime = Math.min(leastOnTime, time);
            }
        }
        if (most != Long.MIN_VALUE) {
            greatest.merge(shard, most, Math::max);
        }
    }

    public Events events() {
        return new Events(Map.copyOf(greatest), leastOnTime, late, future);
    }
}
