package dev.forebay.lake.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.disk.LocalDisk;
import dev.forebay.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {
    @Test
    void aRemotePathPrintsAsItsUriAndIsNeverOpenedAsALocalFile() {
        Path table = Storage.path("S3://bucket//lake/./100%20 +/").resolve("db/t");
        Path file = table.resolve("day=1").resolve("a.parquet");

        assertThat(file.resolveSibling("b").toString()).isEqualTo("s3://bucket/lake/100%20 +/db/t/day=1/b");
        assertThat(table.relativize(file).toString()).isEqualTo("day=1/a.parquet");
        assertThat(Storage.path(file.toString().replace("s3:", "s3a:")).equals(file))
                .isTrue();
        assertThat(file.startsWith(Storage.path("s3://other/lake"))).isFalse();
        assertThatThrownBy(() -> Files.exists(file)).hasMessageContaining("is not a local path");
    }

    @Test
    void s3IsNotTriedWithoutAnEndpointAndAWholePairOfKeys() {
        Map<String, String> environment = Map.of("AWS_ACCESS_KEY_ID", "a", "AWS_SECRET_ACCESS_KEY", "b");

        assertThatThrownBy(() -> check(Map.of(), environment))
                .hasMessageContaining("s3://bucket/lake needs an endpoint");
        assertThatThrownBy(() -> check(Map.of("s3-endpoint", "127.0.0.1:1"), environment))
                .hasMessageContaining("must be an http: or https: URL");
        assertThatThrownBy(() -> check(Map.of("s3-endpoint", "http://127.0.0.1:1", "s3-access-key", "c"), environment))
                .hasMessageContaining("s3://bucket/lake needs credentials");
    }

    @Test
    void aMoveThatAPowerCutInterruptsCanBeRepeated(@TempDir Path folder) throws IOException {
        for (int seed = 0; seed < 60; seed++) {
            Path staged = folder.resolve(seed + "/staged/file");
            Path placed = folder.resolve(seed + "/day=1/file");
            SimulatedDisk disk = new SimulatedDisk(seed);
            new DurableFiles(disk).write(staged, sink -> sink.write(ByteBuffer.wrap(new byte[] {7})));
            disk.crashAfter(seed % 4);
            try {
                new DurableFiles(disk).move(staged, placed);
            } catch (IOException crash) {
                assertThat(crash).hasMessageContaining("crashed");
                disk = disk.restart();
                new DurableFiles(disk).move(staged, placed);
            }
            disk.restart();

            assertThat(placed).hasBinaryContent(new byte[] {7});
            assertThat(staged).doesNotExist();
        }
    }

    private static void check(Map<String, String> given, Map<String, String> environment) {
        new Storage(new LocalDisk(), StorageSettings.from(given, environment)).check(Storage.path("s3://bucket/lake"));
    }
}
