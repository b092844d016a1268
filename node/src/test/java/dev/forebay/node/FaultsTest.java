package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.Change.upsert;
import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.disk.LocalDisk;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.server.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsTest {
    private static final Limits SEALS_EARLY =
            new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, 100_000, 1 << 30, 100_000, 10, 1 << 30);

    @TempDir
    Path folder;

    @Test
    void aFullDiskRefusesWritesServesReadsAndRecovers() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            TableDefinition table = node.create("t", "(id INT PRIMARY KEY)");
            node.write(table, upsert(1));
            node.disk().setFull(true);

            assertThatThrownBy(() -> node.write(table, upsert(2))).hasMessageContaining("the disk is full");
            assertThatThrownBy(() -> node.sql("CALL flush('t')"))
                    .isInstanceOfSatisfying(
                            ForebayException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.DISK_FULL));
            assertThat(node.sql("SELECT * FROM t")).containsExactly(row(1));

            node.disk().setFull(false);
            node.write(table, upsert(3));
            node.sql("CALL flush('t')");
            node.crashAndRestart();
            assertThat(node.sql("SELECT * FROM t ORDER BY id")).containsExactly(row(1), row(3));
        }
    }

    @Test
    void afterAFailedSyncNoWriteIsAcknowledgedUntilARestart() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            TableDefinition table = node.create("t", "(n INT)");
            List<List<Change>> doubtful = List.of(List.of(upsert(2)));
            node.write(table, upsert(1));
            node.disk().failNextSync(path -> path.toString().contains("wal"));

            assertThatThrownBy(() -> node.write(table, "key", doubtful))
                    .isInstanceOfSatisfying(
                            ForebayException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN));
            assertThatThrownBy(() -> node.write(table, upsert(3))).hasMessageContaining("estart");
            assertThat(node.node().failure()).isPresent();

            node.crashAndRestart();
            node.write(table, "key", doubtful);
            assertThat(node.sql("SELECT * FROM t ORDER BY n")).containsExactly(row(1), row(2));
        }
    }

    @Test
    void aSecondNodeOnTheSameFolderIsRefused() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            assertThatThrownBy(() -> Node.open(NodeSettings.in(folder))).hasMessageContaining(folder.toString());
            assertThat(node.sql("SELECT 1")).containsExactly(row(1));
        }
    }

    @Test
    void aLostLogStopsTheStartRatherThanGiveOffsetsTwice() throws IOException {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.write(node.create("t", "(n INT)"), upsert(1));
            node.sql("CALL flush('t')");
            node.cutPower();
            Files.write(folder.resolve("table-server/wal/00000000000000000001.wal"), new byte[0]);

            assertThatThrownBy(node::start).hasMessageContaining("was flushed up to");
        }
    }

    @Test
    void aLostLogStopsTheStartAlsoBeforeTheFirstFlush() throws IOException {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.write(node.create("t", "(n INT)"), upsert(1));
            node.cutPower();
            new LocalDisk().delete(folder.resolve("table-server/wal/00000000000000000001.wal"));

            assertThatThrownBy(node::start).hasMessageContaining("files there are missing");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLostCatalogStopsTheStartRatherThanGiveRowsToAnotherTable(boolean sealed) throws IOException {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.write(node.create("t", "(n INT)"), upsert(1));
            if (sealed) {
                node.node().checkpoint();
            }
            node.cutPower();
            new LocalDisk().delete(folder.resolve("master/log/00000000000000000001.wal"));

            assertThatThrownBy(node::start).hasMessageContaining("table number 1, which the catalog never had");
        }
    }

    @Test
    void sealingGoesOnAfterAnErrorSuchAsAFullHeap() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SEALS_EARLY)) {
            TableDefinition table = node.create("t", "(filler VARCHAR) WITH ('flush.interval' = '1d')");
            AtomicBoolean failed = new AtomicBoolean();
            node.disk().crashWhen(operation -> {
                if (operation.contains(".changes") && !failed.getAndSet(true)) {
                    throw new InternalError("Not an exception");
                }
                return false;
            });
            node.write(table, upsert("x".repeat(200_000)));

            await().until(() -> node.metric("wal_bytes") < 100_000);
            assertThat(failed).isTrue();
        }
    }

    @Test
    void aClockThatWasSetBackDelaysNoFlush() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            TableDefinition table = node.create("t", "(n INT) WITH ('flush.interval' = '1h')");
            node.advanceClock(Duration.ofDays(1));
            node.write(table, upsert(1));
            node.sql("CALL flush('t')");
            node.advanceClock(Duration.ofDays(-1));
            node.write(table, upsert(2));

            node.advanceClock(Duration.ofMinutes(55));
            await().atMost(Duration.ofSeconds(30)).until(() -> node.metric("unflushed_rows") == 0);
        }
    }

    @Test
    void aWriteOfMoreBlocksThanTheHeapMayDescribeIsRefusedBeforeItIsLogged() {
        Limits fewBlocks = new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, 1 << 30, 1 << 30, 80, 10, 1 << 30);
        try (SimulatedNode node = new SimulatedNode(folder, 1, fewBlocks)) {
            TableDefinition table = node.create("t", "(n INT)");

            assertThatThrownBy(() -> node.write(table, null, Collections.nCopies(81, List.of(upsert(1)))))
                    .hasMessageContaining("may have 80 blocks");
            assertThat(node.metric("wal_bytes")).isZero();
            assertThat(node.write(table, null, Collections.nCopies(80, List.of(upsert(1)))))
                    .isEqualTo(80);
        }
    }

    @Test
    void theLogIsCutWithoutAnyFlush() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SEALS_EARLY)) {
            TableDefinition table = node.create("t", "(filler VARCHAR) WITH ('flush.interval' = '1d')");
            node.write(table, upsert("x".repeat(2_000_000)));

            await().until(() -> node.metric("wal_bytes") < 100_000);
            assertThat(node.metric("unflushed_rows")).isEqualTo(1);
            assertThat(node.sql("SELECT length(filler) FROM t")).containsExactly(row(2_000_000L));
        }
    }

    @Test
    void writersAreSlowedToThePaceOfFlushesAndSealingAndLoseNothing() {
        Limits tight = new Limits(100_000, 30_000, 60_000, 1 << 20, 30_000, 60_000, 100_000, 10, 1 << 30);
        try (SimulatedNode node = new SimulatedNode(folder, 1, tight)) {
            TableDefinition table = node.create("t", "(n INT, filler VARCHAR) WITH ('flush.interval' = '1d')");
            for (int n = 0; n < 40; n++) {
                node.write(table, upsert(n, "x".repeat(10_000)));
                // Six rows reach the limit, and as many again can be in files that are not yet committed.
                assertThat(node.metric("unflushed_rows")).isLessThanOrEqualTo(13);
            }

            assertThat(node.sql("SELECT count(*), count(DISTINCT n) FROM t")).containsExactly(row(40L, 40L));
        }
    }

    @Test
    void aQuietTableIsFlushedWithinItsInterval() {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.write(node.create("t", "(n INT) WITH ('flush.interval' = '1h')"), upsert(1));
            assertThat(node.count("\"t$files\"")).isZero();

            node.advanceClock(Duration.ofMinutes(55));
            await().atMost(Duration.ofMinutes(1)).until(() -> node.count("\"t$files\"") == 1);
        }
    }
}
