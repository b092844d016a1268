package dev.forebay.flink.source;

import java.util.List;
import org.apache.flink.table.data.RowData;

/**
 * A few rows of one split, which are emitted between two checkpoints.
 *
 * @param rest the split after them
 */
record Chunk(List<RowData> rows, TableSplit rest) {
    /** A chunk keeps a checkpoint waiting for as long as it takes to emit. */
    static int mostRows(SourceSpec spec) {
        return (int) Math.max(1, Math.min(128, spec.options().rateLimit().rowsPerSecond() / 100));
    }
}
