package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.node.sources.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SourceFailoverTest {
    @Test
    void aSourceMovesWhenItsNodeDiesAndNeitherLosesNorRepeatsARow(@TempDir Path folder) throws IOException {
        try (TestDatabase postgres = TestDatabase.postgres("-c", "fsync=off");
                TestCluster cluster = TestCluster.ofThree(folder)) {
            postgres.create(
                    "shop",
                    "CREATE TABLE events (n int); ALTER TABLE events REPLICA IDENTITY FULL; CREATE TABLE totals (id int PRIMARY KEY, n int)");
            Runnable write = () -> postgres.run(
                    "shop",
                    "INSERT INTO events VALUES (1); INSERT INTO totals VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET n = totals.n + 1");
            String difference = "SELECT (SELECT count(*) FROM shop.events) - (SELECT n FROM shop.totals)";
            write.run();
            cluster.sql(0, "CREATE SOURCE shop WITH (" + postgres.options("shop") + ", 'with.shards' = '1')");
            cluster.sql(1, "CALL sync('shop')");
            String node = (String)
                    cluster.sql(2, "SELECT node FROM system.sources").get(0).get(0);
            int holder = cluster.running().stream()
                    .filter(each -> cluster.address(each).toString().equals(node))
                    .findFirst()
                    .orElseThrow();
            int other = (holder + 1) % 3;
            assertThat(Files.getPosixFilePermissions(folder.resolve("node" + holder + "/replicas")))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));

            CompletableFuture<Void> death = CompletableFuture.runAsync(() -> cluster.stop(holder));
            await().atMost(TestCluster.PATIENCE)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(50))
                    .until(() -> {
                        write.run();
                        return death.isDone()
                                && !node.equals(cluster.node(other)
                                        .decisions()
                                        .state()
                                        .sources()
                                        .all()
                                        .get(0)
                                        .lease()
                                        .node());
                    });
            cluster.sql(other, "CALL sync('shop')");

            assertThat(cluster.sql(other, difference)).containsExactly(List.of(0L));
            assertThat(cluster.sql(other, "SELECT count(*)::VARCHAR FROM shop.events$changes")
                            .get(0))
                    .isEqualTo(postgres.rows("shop", "SELECT count(*) FROM events"));
        }
    }
}
