package dev.forebay.spark.write;

import dev.forebay.spark.read.ForebayScanBuilder;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A scan of all of an append table's columns, with {@link WholeRow} after them. */
record WholeRowScan(Scan columns, WholeRow whole) implements Scan {
    record Builder(ForebayScanBuilder columns, WholeRow whole) implements SupportsPushDownV2Filters {
        @Override
        public Predicate[] pushPredicates(Predicate[] predicates) {
            return columns.pushPredicates(predicates);
        }

        @Override
        public Predicate[] pushedPredicates() {
            return columns.pushedPredicates();
        }

        @Override
        public Scan build() {
            return new WholeRowScan(columns.build(), whole);
        }
    }

    @Override
    public StructType readSchema() {
        return columns.readSchema().add(whole.name(), whole.dataType(), false);
    }

    @Override
    public String description() {
        return columns.description();
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.UNSUPPORTED;
    }

    @Override
    public Batch toBatch() {
        return new Tasks(columns.toBatch());
    }

    private record Tasks(Batch columns) implements Batch {
        @Override
        public InputPartition[] planInputPartitions() {
            return columns.planInputPartitions();
        }

        @Override
        public PartitionReaderFactory createReaderFactory() {
            return new Readers(columns.createReaderFactory());
        }
    }

    private record Readers(PartitionReaderFactory columns) implements PartitionReaderFactory {
        @Override
        public PartitionReader<InternalRow> createReader(InputPartition task) {
            return new Reader(columns.createColumnarReader(task));
        }
    }

    private static final class Reader implements PartitionReader<InternalRow> {
        private final PartitionReader<ColumnarBatch> batches;
        private final GenericInternalRow last = new GenericInternalRow(1);
        private final JoinedRow joined = new JoinedRow();
        private Iterator<InternalRow> rows = Collections.emptyIterator();

        Reader(PartitionReader<ColumnarBatch> batches) {
            this.batches = batches;
        }

        @Override
        public boolean next() throws IOException {
            while (!rows.hasNext()) {
                if (!batches.next()) {
                    return false;
                }
                rows = batches.get().rowIterator();
            }
            InternalRow row = rows.next();
            last.update(0, row);
            joined.apply(row, last);
            return true;
        }

        @Override
        public InternalRow get() {
            return joined;
        }

        @Override
        public void close() throws IOException {
            batches.close();
        }
    }
}
