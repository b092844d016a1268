package dev.forebay.lake.write;

import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The changes for one file on their way into DuckDB. A keyed table's rows gain their record keys here. */
final class FlushFeed implements AutoCloseable {
    private final TableDefinition table;
    private final BatchStream changes;
    private final RecordKeys recordKeys;
    private final VarCharVector keyTexts;
    private final ArrowFeed feed;
    private long rows;
    private long deletes;

    FlushFeed(TableDefinition table, BatchStream changes) {
        this.table = table;
        this.changes = changes;
        recordKeys = new RecordKeys(table);
        keyTexts = new VarCharVector(
                MetaColumns.RECORD_KEY.name(), changes.batch().getVector(0).getAllocator());
        feed = new ArrowFeed(withKeys(changes.batch()), this::next);
    }

    /** One statement can read the result once. */
    Changes register(DuckDbSession session) {
        String names =
                (table.isKeyed() ? SqlText.name(MetaColumns.RECORD_KEY) + ", " : "") + Changes.outputs(table.columns());
        return Changes.fromArrow(session.register(feed, feed.allocator(), names));
    }

    /** How many have been read. */
    long rows() {
        return rows;
    }

    long deletes() {
        return deletes;
    }

    void rethrowFailure() {
        feed.rethrowFailure();
    }

    @Override
    public void close() {
        keyTexts.close();
    }

    private Optional<VectorSchemaRoot> next() {
        if (!changes.next()) {
            return Optional.empty();
        }
        VectorSchemaRoot batch = changes.batch();
        int count = batch.getRowCount();
        rows += count;
        // In a bitmap of validity, the bits that are clear are the NULLs.
        deletes += count
                - BitVectorHelper.getNullCount(
                        batch.getVector(table.columns().size()).getDataBuffer(), count);
        if (table.isKeyed()) {
            List<FieldVector> key = Arrays.stream(table.indexesOf(table.recordKeyColumns()))
                    .mapToObj(batch::getVector)
                    .toList();
            recordKeys.spell(ColumnView.of(key), count, keyTexts);
        }
        return Optional.of(withKeys(batch));
    }

    private VectorSchemaRoot withKeys(VectorSchemaRoot batch) {
        if (!table.isKeyed()) {
            return batch;
        }
        List<FieldVector> vectors = new ArrayList<>(batch.getFieldVectors());
        vectors.add(0, keyTexts);
        return new VectorSchemaRoot(vectors.stream().map(FieldVector::getField).toList(), vectors, batch.getRowCount());
    }
}
