package dev.forebay.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.ForebayClient;
import dev.forebay.model.table.Position;
import dev.forebay.spark.harness.SparkOnForebay;
import dev.forebay.spark.harness.SparkProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The streams write to Spark's own Parquet tables. */
@Tag("slow")
@ExtendWith(SparkOnForebay.class)
class StreamReadTest {
    private final SparkProcess spark;
    private final ForebayClient forebay;

    @TempDir
    Path checkpoint;

    StreamReadTest(SparkProcess spark, ForebayClient forebay) {
        this.spark = spark;
        this.forebay = forebay;
    }

    @Test
    void goesOnFromTheSnapshotAndGivesTheSameOneAfterACrash() throws IOException {
        forebay.execute("CREATE TABLE stock (PRIMARY KEY (item)) AS FROM (VALUES ('tea', 1), ('jam', 2)) t(item, n)");
        forebay.execute("CALL flush('stock')");
        forebay.execute("CALL compact('stock')");
        forebay.execute("INSERT INTO stock VALUES ('tea', 3)");
        spark.readStream("stock_changes", "`stock$changes`", "from", "snapshot");
        String query = "SELECT _op, item, n, _offset IS NULL AS old FROM stock_changes";
        assertThat(drain(query, "first_try")).containsExactlyInAnyOrder("upsert|tea|3|true", "upsert|jam|2|true");

        forgetThatTheFirstBatchEnded();
        forebay.execute("INSERT INTO stock VALUES ('tea', 4)");
        forebay.execute("DELETE FROM stock WHERE item = 'jam'");
        forebay.execute("CALL flush('stock')");
        forebay.execute("CALL compact('stock')");
        drain(query, "second_try");
        assertThat(drain(query, "second_try"))
                .containsExactlyInAnyOrder(
                        "upsert|tea|3|true", "upsert|jam|2|true", "upsert|tea|4|false", "delete|jam|null|false");

        forebay.execute("DROP TABLE stock");
        forebay.execute("CREATE TABLE stock (item VARCHAR PRIMARY KEY, n INT)");
        spark.readStream("stock_changes", "`stock$changes`");
        assertThatThrownBy(() -> drain(query, "second_try")).hasMessageContaining("needs a new checkpoint");
    }

    @Test
    void keepsItsStartAndItsLimitAndStopsAtADelete() {
        forebay.execute("CREATE TABLE clicks (n BIGINT) WITH ('shards' = '1')");
        forebay.execute("INSERT INTO clicks VALUES (-1)");
        spark.readStream("new_clicks", "clicks", "from", "latest", "maxRowsPerTrigger", "4");
        assertThat(drain("SELECT * FROM new_clicks", "copied")).isEmpty();

        forebay.execute("INSERT INTO clicks FROM range(6)");
        assertThat(drain("SELECT * FROM new_clicks", "copied")).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5");
        assertThat(checkpoint.resolve("offsets/1")).content().endsWith(":5\"}");

        forebay.execute("UPDATE clicks SET n = 50 WHERE n = 5");
        assertThatThrownBy(() -> drain("SELECT * FROM new_clicks", "copied")).hasMessageContaining("has met a delete");
        spark.readStream("new_clicks", "clicks", "deletes", "skip");
        assertThat(drain("SELECT * FROM new_clicks", "copied"))
                .containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5", "50");
    }

    /** A join makes Spark ask for the stream's statistics. */
    @Test
    void aStreamOfChangesWithOptionsOfItsOwnCanBeJoined() {
        forebay.execute("CREATE TABLE calls AS SELECT 1 AS line");
        forebay.execute("CREATE TABLE lines AS SELECT 1 AS line, 'desk' AS place");
        spark.readStream("new_calls", "`calls$changes`", "from", "snapshot", "maxRowsPerTrigger", "9");

        assertThat(drain("SELECT _op, place FROM new_calls JOIN lines USING (line)", "placed"))
                .containsExactly("insert|desk");
    }

    @Test
    void aViewIsStreamedWithoutItsKey() {
        forebay.execute("CREATE TABLE votes AS SELECT 'yes' AS vote");
        forebay.execute("CREATE MATERIALIZED VIEW tally AS SELECT vote, count(*) AS n FROM votes GROUP BY vote");
        forebay.execute("CALL sync('tally')");
        spark.readStream("tallies", "`tally$changes`", "from", "snapshot");
        drain("SELECT _op, vote, n FROM tallies", "tallied");
        forebay.execute("INSERT INTO votes VALUES ('yes')");
        forebay.execute("CALL sync('tally')");

        assertThat(drain("SELECT _op, vote, n FROM tallies", "tallied"))
                .containsExactlyInAnyOrder("insert|yes|1", "update_before|yes|1", "update_after|yes|2");
    }

    @Test
    void aPositionThatTheTableHasNotReachedIsRefused() {
        forebay.execute("CREATE TABLE behind (n INT) WITH ('shards' = '1')");
        spark.readStream(
                "ahead",
                "behind",
                "from",
                Position.of(forebay.table("behind").id(), 7).toString());

        assertThatThrownBy(() -> drain("SELECT * FROM ahead", "skipped")).hasMessageContaining("is past");
    }

    /** As a crash between a batch's start and its commit leaves the checkpoint. */
    private void forgetThatTheFirstBatchEnded() throws IOException {
        Files.delete(checkpoint.resolve("commits/0"));
        Files.deleteIfExists(checkpoint.resolve("commits/.0.crc"));
    }

    private List<String> drain(String query, String target) {
        String table = "spark_catalog.default." + target;
        spark.drainStream(query, table, "checkpointLocation", checkpoint.toString());
        spark.sql("REFRESH TABLE " + table);
        return spark.sql("SELECT * FROM " + table);
    }
}
