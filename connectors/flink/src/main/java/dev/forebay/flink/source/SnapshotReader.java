package dev.forebay.flink.source;

import dev.forebay.client.ReadPlans;
import dev.forebay.client.split.FileAccess;
import dev.forebay.flink.rows.BatchRows;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.plan.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads one split's parts of the snapshot, in order. */
final class SnapshotReader implements AutoCloseable {
    private final ReadPlans plans;
    private final FileAccess files;
    private final SourceRows rows;
    private final int chunkRows;
    private final boolean hasDeletes;
    private TableSplit rest;
    private @Nullable BatchStream part;
    private long rowsOfPartSeen;

    SnapshotReader(SourceSpec spec, ReadPlans plans, FileAccess files, TableSplit split) {
        this.plans = plans;
        this.files = files;
        rows = new SourceRows(spec);
        chunkRows = Chunk.mostRows(spec);
        hasDeletes = spec.hasLateChanges();
        rest = split;
    }

    /** Reads a batch, or moves on to the next part. False once all are read. */
    boolean read(Consumer<Chunk> output) {
        if (rest.parts().isEmpty()) {
            return false;
        }
        if (part == null) {
            part = plans.read(Split.fromBytes(rest.parts().get(0)), files);
            rowsOfPartSeen = 0;
        }
        if (part.next()) {
            take(part.batch(), output);
        } else {
            close();
            rest = rest.afterParts(1);
        }
        return true;
    }

    /** Ends the snapshot, wherever it has got to. */
    Chunk last() {
        return new Chunk(List.of(), rest.afterParts(rest.parts().size()));
    }

    @Override
    public void close() {
        if (part != null) {
            part.close();
            part = null;
        }
    }

    private void take(VectorSchemaRoot batch, Consumer<Chunk> output) {
        int count = batch.getRowCount();
        // After a restore, a part gives the same rows again.
        int next = (int) Math.min(count, rest.rowsDone() - rowsOfPartSeen);
        BatchRows batchRows = rows.of(batch);
        BitVector deletes =
                hasDeletes ? (BitVector) batch.getVector(batch.getFieldVectors().size() - 1) : null;
        while (next < count) {
            int end = Math.min(next + chunkRows, count);
            List<RowData> taken = new ArrayList<>(end - next);
            for (; next < end; next++) {
                boolean deleted = deletes != null && deletes.get(next) == 1;
                taken.add(rows.read(batchRows, next, deleted ? RowKind.DELETE : rows.kindOfWrite()));
            }
            rest = rest.afterRows(rowsOfPartSeen + end);
            output.accept(new Chunk(taken, rest));
        }
        rowsOfPartSeen += count;
    }
}
