package dev.forebay.spark.read;

import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;

/** Opens {@link ReadTask}s with the session's Hadoop settings. */
final class TaskReaders implements PartitionReaderFactory {
    private static final long serialVersionUID = 1L;

    private final Broadcast<SerializableConfiguration> hadoop;

    TaskReaders(SparkSession session) {
        hadoop = JavaSparkContext.fromSparkContext(session.sparkContext())
                .broadcast(new SerializableConfiguration(session.sessionState().newHadoopConf()));
    }

    @Override
    public boolean supportColumnarReads(InputPartition task) {
        return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
        return ((ReadTask) task).open(hadoop.value().value());
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
        throw new IllegalStateException("Spark asked for rows of a scan that said it is columnar");
    }
}
