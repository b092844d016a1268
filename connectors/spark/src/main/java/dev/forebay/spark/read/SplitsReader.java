package dev.forebay.spark.read;

import dev.forebay.client.ReadPlans;
import dev.forebay.client.split.Overlay;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.plan.Split;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.vector.ArrowColumn;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Gives each split's base rows from Spark's Parquet reader, less those that are replaced, and then its newer rows. A
 * split that Spark's reader cannot take comes whole from the client's.
 */
final class SplitsReader implements PartitionReader<ColumnarBatch> {
    private final ReadPlans plans;
    private final Iterator<Split> splits;
    private final HadoopFiles files;
    private final StructType schema;
    private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0], 0);
    private @Nullable BaseFileReader base;
    private @Nullable Overlay overlay;
    private @Nullable BatchStream whole;
    private @Nullable BatchStream newer;
    private long parquetSplits;
    private long arrowSplits;

    SplitsReader(ReadPlans plans, List<Split> splits, Configuration hadoop) {
        this.plans = plans;
        this.splits = splits.iterator();
        files = new HadoopFiles(hadoop);
        schema = SparkTypes.schemaOf(splits.get(0).request().wantedColumns());
    }

    @Override
    public boolean next() throws IOException {
        while (!nextOfSplit()) {
            close();
            if (!splits.hasNext()) {
                return false;
            }
            open(splits.next());
        }
        return true;
    }

    @Override
    public ColumnarBatch get() {
        return batch;
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
        return ScanMetrics.values(parquetSplits, arrowSplits);
    }

    /** Closes the current split. */
    @Override
    public void close() throws IOException {
        try (BaseFileReader closingBase = base;
                Overlay closingOverlay = overlay;
                BatchStream closingWhole = whole) {
            base = null;
            overlay = null;
            whole = null;
            newer = null;
        }
    }

    private void open(Split split) {
        BaseFileReader opened = BaseFileReader.open(split, files).orElse(null);
        base = opened;
        if (opened == null) {
            arrowSplits++;
            whole = plans.read(split, files);
            newer = whole;
            return;
        }
        parquetSplits++;
        if (split.kind() != Split.Kind.PLAIN) {
            overlay = plans.overlay(split, files);
            opened.skip(overlay.skipped());
            newer = overlay.newerRows();
        }
    }

    private boolean nextOfSplit() throws IOException {
        ColumnarBatch rows = base == null ? null : base.next();
        if (rows == null && newer != null && newer.next()) {
            rows = ArrowColumn.batchOf(newer.batch(), schema);
        }
        if (rows != null) {
            batch = rows;
        }
        return rows != null;
    }
}
