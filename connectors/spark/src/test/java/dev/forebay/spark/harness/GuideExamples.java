package dev.forebay.spark.harness;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/** The Java of the pages on Spark, which runs in its driver. */
final class GuideExamples {
    private GuideExamples() {}

    static Dataset<Row> run(SparkSession spark, String name, String checkpoint) throws Exception {
        switch (name) {
            case "range" -> {
                return spark.read()
                        .option("from", "2025-03-01")
                        .option("to", "latest")
                        .table("shop.`orders$changes`")
                        .select("_op", "id");
            }
            case "source" -> {
                spark.readStream()
                        .table("shop.`orders$changes`")
                        .selectExpr("_op AS change", "id", "amount")
                        .writeStream()
                        .option("checkpointLocation", checkpoint)
                        .trigger(Trigger.AvailableNow())
                        .toTable("forebay.shop.audit")
                        .awaitTermination();
                return spark.table("shop.audit");
            }
            case "sink" -> {
                Dataset<Row> stream = spark.readStream().table("new_payments");
                StreamingQuery query = stream.writeStream()
                        .option("checkpointLocation", checkpoint)
                        .toTable("forebay.default.payments");
                query.processAllAvailable();
                query.stop();
                return spark.table("payments").select("id", "amount");
            }
            default -> throw new IllegalArgumentException(name);
        }
    }
}
