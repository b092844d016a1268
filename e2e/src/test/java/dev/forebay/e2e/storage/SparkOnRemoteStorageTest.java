package dev.forebay.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.e2e.spark.StockSpark;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Stock Spark finds the same folders and rows as a node does, and the node takes in what Spark commits there. */
@Tag("slow")
@ExtendWith(StorageServer.Shared.class)
class SparkOnRemoteStorageTest {
    private static StockSpark spark;

    @TempDir
    Path data;

    @BeforeAll
    static void startSpark(SeaweedS3 s3) {
        spark = new StockSpark(
                "spark-remote.log",
                List.of(
                        "com.amazonaws.sdk.disableEc2Metadata=true",
                        "spark.hadoop.dfs.replication=1",
                        "spark.hadoop.fs.s3a.endpoint=" + s3.endpoint(),
                        "spark.hadoop.fs.s3a.path.style.access=true",
                        "spark.hadoop.fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                        "spark.hadoop.fs.s3a.access.key=" + SeaweedS3.ACCESS_KEY,
                        "spark.hadoop.fs.s3a.secret.key=" + SeaweedS3.SECRET_KEY));
    }

    @AfterAll
    static void stopSpark() {
        spark.close();
    }

    @Test
    void onHdfs(MiniHdfs hdfs) {
        readsAndCommits(hdfs);
    }

    @Test
    void onS3(SeaweedS3 s3) {
        readsAndCommits(s3);
    }

    private void readsAndCommits(StorageServer server) {
        try (RemoteNode node = new RemoteNode(data, server)) {
            String location = node.warehouse() + "/default/é t~2B";
            node.sql(
                    "CREATE TABLE \"é t+\" (id INT, v INT, p VARCHAR, PRIMARY KEY (id, p)) PARTITIONED BY (p) WITH ('buckets' = '1')");
            node.sql("INSERT INTO \"é t+\" VALUES (1, 1, '10:30 a+b'), (2, 1, '100%'), (3, 1, 'größe/水')");
            node.sql("CALL flush('\"é t+\"')");
            node.sql("CALL compact('\"é t+\"')");
            node.sql("INSERT INTO \"é t+\" VALUES (2, 2, '100%')");
            node.sql("CALL flush('\"é t+\"')");

            assertThat(spark.open(location).sql("SELECT id, v, p FROM lake"))
                    .containsExactlyInAnyOrder("1|1|10:30 a+b", "2|2|100%", "3|1|größe/水");

            spark.write(
                    location,
                    "SELECT id, 7 AS v, p, false AS _hoodie_is_deleted FROM VALUES (1, '10:30 a+b'), (4, 'größe/水') AS given(id, p)");

            String[] merged = {"1|7|10:30 a+b", "2|2|100%", "3|1|größe/水", "4|7|größe/水"};
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> assertThat(node.sql("SELECT * FROM \"é t+\"")).containsExactlyInAnyOrder(merged));
            node.sql("CALL compact('\"é t+\"')");
            assertThat(spark.open(location).sql("SELECT id, v, p FROM lake")).containsExactlyInAnyOrder(merged);
        }
    }
}
