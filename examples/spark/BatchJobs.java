import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/** A Spark application that runs the SQL files in its arguments, and then invoices the orders that are new. */
public final class BatchJobs {
    public static void main(String[] scripts) throws Exception {
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            for (String script : scripts) {
                for (String statement : Files.readString(Path.of(script)).split(";\\s*\\n")) {
                    spark.sql(statement);
                }
            }
            System.out.println("Spark read " + invoiceNewOrders(spark) + " new events");
        }
    }

    /** An incremental batch join: it ends at the latest change, and the next run goes on from its checkpoint. */
    private static long invoiceNewOrders(SparkSession spark) throws Exception {
        spark.sql("CREATE TABLE IF NOT EXISTS shop.invoices (order_id BIGINT, city STRING, cents INT)");
        spark.readStream().option("from", "earliest").table("shop.order_events").createOrReplaceTempView("new_events");
        StreamingQuery run = spark.sql("""
                        SELECT e.id AS order_id, c.city, e.cents
                        FROM new_events AS e JOIN shop.customers AS c ON c.id = e.customer
                        """)
                .writeStream()
                .option("checkpointLocation", "invoices-checkpoint")
                .trigger(Trigger.AvailableNow())
                .toTable("shop.invoices");
        run.awaitTermination();
        return Arrays.stream(run.recentProgress())
                .mapToLong(batch -> batch.numInputRows())
                .sum();
    }
}
