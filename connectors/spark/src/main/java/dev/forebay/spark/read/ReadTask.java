package dev.forebay.spark.read;

import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The work of one of Spark's tasks. */
interface ReadTask extends InputPartition {
    /** Runs on an executor. */
    PartitionReader<ColumnarBatch> open(Configuration hadoop);
}
