package dev.forebay.tableserver.segment;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.RawTopic;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;

/** The timestamps of a raw topic's records, which come in any order. */
public final class RecordTimes {
    /** Of a change that is no record, or has no timestamp. */
    public static final long NONE = Long.MIN_VALUE;

    /** As a segment's greatest: only reading it tells. */
    public static final long UNKNOWN = Long.MAX_VALUE;

    private RecordTimes() {}

    public static long of(OpenBlock block, int row) {
        ColumnView times = block.columns()[RawTopic.TIMESTAMP];
        return times.isNull(row) || block.isErased(row) || block.isDelete(row) ? NONE : times.getLong(row);
    }

    public static long greatest(BlockRows part) {
        long greatest = NONE;
        for (int nth = 0; nth < part.rows().count(); nth++) {
            greatest = Math.max(greatest, of(part.block(), part.rows().get(nth)));
        }
        return greatest;
    }
}
