package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnmountedWarehouseTest {
    @TempDir
    Path folder;

    @Test
    void aNodeStartsAndTakesWritesWhileItsWarehouseIsAway() throws IOException {
        Path storage = Files.createDirectory(folder.resolve("storage"));
        Path mount = Files.createSymbolicLink(folder.resolve("mount"), storage);
        NodeSettings settings = new NodeSettings(
                folder.resolve("data"),
                mount.resolve("warehouse"),
                NodeSettings.MIN_MEMORY_BYTES,
                Duration.ofMinutes(1));
        try (Node node = Node.open(settings)) {
            sql(node, "CREATE TABLE t (id INT)");
            sql(node, "INSERT INTO t VALUES (1)");
            sql(node, "CALL flush('t')");
        }

        relink(mount, Files.createFile(folder.resolve("nothing")));
        try (Node node = Node.open(settings)) {
            sql(node, "INSERT INTO t VALUES (2)");
            relink(mount, storage);

            await().ignoreExceptionsMatching(
                            failure -> ForebayException.from(failure).isRetriable())
                    .atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> {
                        sql(node, "CALL flush('t')");
                        assertThat(sql(node, "SELECT count(*), sum(id)::BIGINT FROM t"))
                                .containsExactly(List.of(2L, 3L));
                    });
        }
    }

    private static void relink(Path link, Path target) throws IOException {
        Files.move(Files.createSymbolicLink(link.resolveSibling("next"), target), link, StandardCopyOption.ATOMIC_MOVE);
    }

    private static List<List<Object>> sql(Node node, String statement) {
        return SimulatedNode.rowsOf(node.statements().execute(statement, new Cancellation()));
    }
}
