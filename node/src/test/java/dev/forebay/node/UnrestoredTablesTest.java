package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableName;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnrestoredTablesTest {
    @TempDir
    Path folder;

    @Test
    void aNewDataFolderNoticesTheTablesOfAUsedWarehouse() {
        try (Node first = open("first")) {
            assertThat(first.unrestoredTables()).isEmpty();
            SimulatedNode.rowsOf(first.statements().execute("CREATE TABLE t (k INT)", new Cancellation()));
            assertThat(first.unrestoredTables()).isEmpty();
        }

        try (Node second = open("second")) {
            assertThat(second.unrestoredTables()).containsExactly(TableName.of("t"));
        }
    }

    private Node open(String data) {
        return Node.open(new NodeSettings(
                folder.resolve(data), folder.resolve("lake"), NodeSettings.MIN_MEMORY_BYTES, Duration.ofMinutes(1)));
    }
}
