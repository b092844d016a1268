package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import java.time.Instant;
import org.junit.jupiter.api.Test;

interface StreamCases extends FlinkCases {
    @Test
    default void aMirrorAndASumFollowUpsertsAndDeletesAcrossARestartAndNewColumns() {
        server().run(
                        "CREATE TABLE prices (k INT PRIMARY KEY, kind VARCHAR NOT NULL, price INT NOT NULL)",
                        "CREATE TABLE cheap (k INT PRIMARY KEY, price INT NOT NULL)",
                        "CREATE TABLE sums (kind VARCHAR PRIMARY KEY, total INT)",
                        "INSERT INTO prices VALUES (1, 'a', 1), (2, 'a', 2), (3, 'b', 30)",
                        "CALL flush('prices')",
                        "INSERT INTO prices VALUES (2, 'a', 4)");
        flink().useStreaming();
        flink().set("parallelism.default", 2);
        flink().set("execution.checkpointing.interval", "200ms");
        flink().submit("""
                EXECUTE STATEMENT SET BEGIN
                INSERT INTO cheap SELECT k, price FROM prices WHERE price < 10 AND k < 100;
                INSERT INTO sums /*+ OPTIONS('sink.delivery' = 'at-least-once', 'sink.parallelism' = '3') */ SELECT kind, SUM(price) FROM prices GROUP BY kind;
                END""");
        server().awaitRows("FROM cheap", "1|1", "2|4");
        server().awaitRows("FROM sums", "a|5", "b|30");

        server().run("ALTER TABLE prices RENAME COLUMN price TO cost", "ALTER TABLE cheap ADD COLUMN note VARCHAR");
        server().restart();
        Server.eventually(
                () -> assertThat(server().client().findTable("prices")).isPresent());
        server().run(
                        "INSERT INTO prices VALUES (1, 'a', 11), (4, 'c', 4), (100, 'c', 1)",
                        "DELETE FROM prices WHERE k IN (2, 3)");

        server().awaitRows("FROM cheap", "4|4|null");
        server().awaitRows("FROM sums", "a|11", "c|5");
    }

    @Test
    default void aLateChangeLosesToARowAndToATombstone() {
        server().run(
                        "CREATE TABLE ordered (k VARCHAR PRIMARY KEY, seq TIME, v INT) WITH ('ordering' = 'seq', 'shards' = '1')",
                        "CREATE TABLE winners (k VARCHAR PRIMARY KEY, v INT)",
                        "INSERT INTO ordered SELECT k, '00:00:00.000005', 1 FROM unnest(['row', 'tie', 'buried', 'deleted', 'later']) t(k)",
                        "DELETE FROM ordered WHERE k = 'buried'",
                        "CALL flush('ordered')",
                        "CALL compact('ordered')",
                        "DELETE FROM ordered WHERE k = 'deleted'");
        flink().useStreaming();
        flink().submit("INSERT INTO winners SELECT k, v FROM ordered");
        server().awaitRows("FROM winners", "row|1", "tie|1", "later|1");

        server().run(
                        "DELETE FROM ordered WHERE k = 'later'",
                        "INSERT INTO ordered SELECT k, '00:00:00.000004', 2 FROM unnest(['row', 'buried', 'deleted', 'later']) t(k)",
                        "INSERT INTO ordered VALUES ('tie', '00:00:00.000005', 3)");
        server().awaitRows("FROM winners", "row|1", "tie|3");

        server().run(
                        "TRUNCATE ordered",
                        "INSERT INTO ordered SELECT k, '00:00:00', 4 FROM unnest(['row', 'buried', 'later']) t(k)");
        server().awaitRows("FROM winners", "row|4", "buried|4", "later|4");
    }

    @Test
    default void aDeleteGetsThroughExpressionsAndEventTimesToAnyKeyedTable() {
        flink().sql("""
                CREATE TABLE offers (k INT PRIMARY KEY NOT ENFORCED, price INT NOT NULL, size STRING NOT NULL, ts TIMESTAMP(3),
                  WATERMARK FOR ts AS ts)""");
        server().run(
                        "CREATE TABLE ratios (k INT PRIMARY KEY, ratio INT, ts TIMESTAMP)",
                        "CREATE TABLE newest (k INT PRIMARY KEY, price INT) WITH ('ordering' = 'price')",
                        "INSERT INTO offers VALUES (1, 5, '10', '2026-03-01'), (2, 10, '30', '2026-03-01')");
        flink().useStreaming();
        // Apart, since one sink that wants whole deletes gets them for both.
        flink().submit("INSERT INTO ratios SELECT k, CAST(size AS INT) / price, ts FROM offers");
        flink().submit("INSERT INTO newest /*+ OPTIONS('sink.parallelism' = '2') */ SELECT k, price FROM offers");
        server().awaitRows("SELECT k, ratio FROM ratios", "1|2", "2|3");
        server().awaitRows("FROM newest", "1|5", "2|10");

        server().run("DELETE FROM offers WHERE k = 1");

        server().awaitRows("SELECT k, ratio FROM ratios", "2|3");
        server().awaitRows("SELECT k, price FROM \"newest$changes\" WHERE _op = 'delete'", "1|5");
    }

    @Test
    default void aStreamStartsAtATimeOrAPositionAndNeverDropsADeleteUnasked() {
        server().run(
                        "CREATE TABLE log (n INT)",
                        "CREATE TABLE seen (reader VARCHAR, n INT)",
                        "INSERT INTO log VALUES (1)",
                        "INSERT INTO log VALUES (2)");
        String time =
                server().rows("SELECT _time FROM \"log$changes\" WHERE n = 2").get(0);
        Position position = server().client().plans().position(server().client().table("log"), Start.Named.LATEST);
        flink().useStreaming();
        String strict = flink().submit("INSERT INTO seen SELECT 'time', n FROM log /*+ OPTIONS('scan.start' = '%s') */"
                .formatted(time));
        flink().submit(
                        "INSERT INTO seen SELECT 'position', n FROM log /*+ OPTIONS('scan.start' = '%s', 'scan.ignore-deletes' = 'true') */"
                                .formatted(position));
        server().run("INSERT INTO log VALUES (3)");
        server().awaitRows("FROM seen", "time|2", "time|3", "position|3");

        server().run("DELETE FROM log WHERE n = 3");
        assertThatThrownBy(() -> flink().awaitEnd(strict))
                .hasMessageContaining("Rows were removed from Forebay table log");
        server().run("INSERT INTO log VALUES (4)");
        server().awaitRows("SELECT n FROM seen WHERE reader = 'position'", "3", "4");
    }

    @Test
    default void aSinkKeepsToItsRateLimit() {
        server().run("CREATE TABLE paced (n INT)");
        flink().useStreaming();
        flink().set("parallelism.default", 2);
        flink().sql("""
                CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'forebay', 'url' = '%s', 'table' = 'unpaced', 'scan.bounded' = 'true')""".formatted(server().url()));
        server().run("CREATE TABLE unpaced AS SELECT i::INT AS n FROM range(151) t(i)");
        Instant began = Instant.now();

        flink().sql("INSERT INTO paced /*+ OPTIONS('sink.rate-limit' = '100') */ SELECT n FROM numbers");

        // The rows are one split, so one subtask writes them at half the limit. A slow machine only takes longer.
        assertThat(Instant.now()).isAfter(began.plusSeconds(3));
        assertThat(server().count("paced")).isEqualTo(151);
    }
}
