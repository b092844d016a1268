package dev.forebay.spark.read;

import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** What Spark's SQL page shows for a scan: how many splits took which way. Spark makes each metric from its class. */
public final class ScanMetrics {
    private static final String PARQUET_SPLITS = "parquetSplits";
    private static final String ARROW_SPLITS = "arrowSplits";

    private ScanMetrics() {}

    static CustomMetric[] all() {
        return new CustomMetric[] {new ParquetSplits(), new ArrowSplits()};
    }

    static CustomTaskMetric[] values(long parquetSplits, long arrowSplits) {
        return new CustomTaskMetric[] {new Value(PARQUET_SPLITS, parquetSplits), new Value(ARROW_SPLITS, arrowSplits)};
    }

    public static final class ParquetSplits extends CustomSumMetric {
        @Override
        public String name() {
            return PARQUET_SPLITS;
        }

        @Override
        public String description() {
            return "splits whose base file Spark's Parquet reader read";
        }
    }

    public static final class ArrowSplits extends CustomSumMetric {
        @Override
        public String name() {
            return ARROW_SPLITS;
        }

        @Override
        public String description() {
            return "splits that Forebay's reader read whole";
        }
    }

    private record Value(String name, long value) implements CustomTaskMetric {}
}
