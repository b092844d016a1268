package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarehouseRecordTest {
    @TempDir
    Path folder;

    @Test
    void aWarehouseInsideTheDataFolderMovesWithIt() throws IOException {
        Node.open(NodeSettings.in(folder.resolve("old"))).close();
        Path moved = Files.move(folder.resolve("old"), folder.resolve("new"));

        Node.open(NodeSettings.in(moved)).close();

        assertThat(WarehouseRecord.read(moved)).contains(moved.resolve("warehouse"));
    }

    @Test
    void otherUsersMayReadAWarehouseInsideTheDataFolderButNotTheMastersLog() throws IOException {
        Node.open(NodeSettings.in(folder)).close();

        assertThat(Files.getPosixFilePermissions(folder.resolve("master")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(Files.getPosixFilePermissions(folder.resolve("warehouse")))
                .isEqualTo(Files.getPosixFilePermissions(Files.createDirectory(folder.resolve("plain"))));
    }

    @Test
    void anotherWarehouseIsRefusedUntilTheRecordSaysSo() throws IOException {
        Path data = folder.resolve("data");
        NodeSettings elsewhere =
                new NodeSettings(data, folder.resolve("lake"), NodeSettings.MIN_MEMORY_BYTES, Duration.ofMinutes(1));
        Node.open(NodeSettings.in(data)).close();

        assertThatThrownBy(() -> Node.open(elsewhere))
                .hasMessageContainingAll(
                        "belongs with the warehouse " + data.resolve("warehouse"),
                        data.resolve("warehouse-location").toString());

        Files.writeString(data.resolve("warehouse-location"), elsewhere.warehouse() + "\r\n");
        Node.open(elsewhere).close();
        assertThat(WarehouseRecord.read(data)).contains(elsewhere.warehouse());
    }

    @Test
    void aNodeThatHasJoinedNoClusterCanCorrectItsWarehouse() {
        try (TestCluster cluster = new TestCluster(folder)) {
            NodeSettings right = cluster.settings(0);
            NodeSettings mistyped = new NodeSettings(
                            right.data(), folder.resolve("typo"), NodeSettings.MIN_MEMORY_BYTES, Duration.ofMinutes(1))
                    .with(right.cluster().orElseThrow());
            Node.open(mistyped).close();

            Node.open(right).close();

            assertThat(WarehouseRecord.read(right.data())).contains(right.warehouse());
        }
    }
}
