package dev.forebay.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.cluster.copy.BackupFolder;
import dev.forebay.disk.LocalDisk;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.storage.StorageSettings;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.RecoveryCalls;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backups, and new nodes from a backup or from a warehouse alone. */
class RecoveryTest {
    @TempDir
    Path folder;

    private Region first;
    private Region second;
    private Path backup;

    @BeforeEach
    void start() throws IOException {
        first = new Region(folder.resolve("first")).start();
        second = new Region(folder.resolve("second"));
        backup = folder.resolve("backup");
        first.sql("CREATE TABLE k " + Region.KEYED, "CREATE TABLE a " + Region.APPENDED);
    }

    @AfterEach
    void stop() {
        second.close();
        first.close();
    }

    @Test
    void aBackupUnderWritesAndCleaningIsTheTableAtOneCut() {
        first.sql("ALTER TABLE k SET ('history.retention' = '1ms')", "ALTER TABLE a SET ('history.retention' = '1ms')");
        AtomicInteger acknowledged = new AtomicInteger();
        Region.underChurn(first.node(), () -> {
            for (int nth = 0; nth < 4; nth++) {
                acknowledged.set(Region.changes(first.node(), "k").size());
                backUp();
            }
        });
        Recovery.restore(backup, second.settings);
        second.start();

        assertThat(Region.changes(second.node(), "k")).hasSizeGreaterThanOrEqualTo(acknowledged.get());
        for (String table : List.of("k", "a")) {
            assertThat(Region.changes(first.node(), table)).containsAll(Region.changes(second.node(), table));
        }
        assertThat(Region.snapshot(second.node(), "k")).isEqualTo(second.sql("""
                SELECT id, day, v FROM (SELECT * FROM "k$changes"
                  QUALIFY row_number() OVER (PARTITION BY id, day ORDER BY v DESC, _offset DESC) = 1)
                WHERE _op <> 'delete' ORDER BY ALL"""));
        assertThat(second.sql("SELECT count(*) FROM a"))
                .isEqualTo(second.sql("SELECT coalesce(sum(if(_op = 'delete', -1, 1)), 0)::BIGINT FROM \"a$changes\""));
    }

    @Test
    void aRestoredNodeHasThePastTheSavepointsAndTheWritersSequences() {
        UUID writer = UUID.randomUUID();
        first.sql("CREATE DATABASE \"Empty one\"");
        IntStream.range(0, 3).forEach(round -> Region.churn(first.node(), round));
        first.sql("CALL savepoint('k', 'early')");
        List<List<Object>> early = Region.snapshot(first.node(), "k");
        Instant then = Instant.now();
        IntStream.range(3, 6).forEach(round -> Region.churn(first.node(), round));
        int files = backUp().files();
        assertThat(backUp().newFiles()).isZero();
        first.sql("ALTER TABLE a ADD COLUMN note VARCHAR");
        Region.stream(first.node(), "k", writer, 0, SimulatedNode.Change.upsert(99L, 0, 1L));
        assertThat(backUp().newFiles()).isBetween(1, files - 1);

        Recovery.restore(backup, second.settings);
        second.start();
        Region.stream(second.node(), "k", writer, 0, SimulatedNode.Change.upsert(99L, 0, 1L));

        assertThat(Region.views(second.node(), "k", "a")).isEqualTo(Region.views(first.node(), "k", "a"));
        assertThat(second.node().catalog().databases()).contains("Empty one");
        assertThat(second.sql("SELECT * FROM k AT (TIMESTAMP => TIMESTAMPTZ '" + then + "') ORDER BY ALL"))
                .isEqualTo(early);
        second.sql("CALL restore('k', savepoint => 'early')", "CALL compact('k')");
        assertThat(Region.snapshot(second.node(), "k")).isEqualTo(early);
    }

    @ParameterizedTest
    @CsvSource({"open, false", "read, false", "read, true"})
    void aTableThatIsDroppedDuringABackupIsLeftOut(String atCall, boolean isFlushed) {
        Region.churn(first.node(), 1);
        first.sql("INSERT INTO a SELECT * FROM a");
        if (isFlushed) {
            first.sql("CALL flush('a')");
        }
        first.port.before = call -> {
            if (call.equals(atCall)) {
                first.sql("DROP TABLE IF EXISTS a");
            }
        };

        assertThat(backUp().tables()).isEqualTo(1);
        Recovery.restore(backup, second.settings);
        assertThat(Region.views(second.start().node(), "k")).isEqualTo(Region.views(first.node(), "k"));
    }

    @Test
    void aMistakenNameIsRefusedAtOnce() {
        List<String> calls = new CopyOnWriteArrayList<>();
        first.port.before = calls::add;

        assertThatThrownBy(() -> backUp(TableName.of("nowhere"))).hasMessageContaining("nowhere does not exist");
        assertThat(calls).containsExactly("survey");
    }

    @Test
    void aFailedRepeatLeavesTheEarlierBackupAndDamageIsRefused() throws IOException {
        assertThatThrownBy(() -> Recovery.restore(backup, second.settings))
                .hasMessageContaining("is no backup, or an unfinished one");
        Region.churn(first.node(), 1);
        List<Object> earlier = Region.views(first.node(), "k", "a");
        backUp();
        Region.churn(first.node(), 3);
        AtomicInteger reads = new AtomicInteger();
        first.port.before = call -> {
            if (call.equals("read") && reads.incrementAndGet() > 3) {
                throw new ForebayException(ErrorCode.INTERNAL, "The link broke");
            }
        };
        assertThatThrownBy(this::backUp).hasMessage("The link broke");
        Recovery.restore(backup, second.settings);
        assertThat(Region.views(second.start().node(), "k", "a")).isEqualTo(earlier);

        try (Stream<Path> files = Files.list(backup.resolve("forebay-files"))) {
            for (Path file : files.toList()) {
                Files.write(file, new byte[(int) Files.size(file)]);
            }
        }
        NodeSettings third = NodeSettings.in(folder.resolve("third"));
        assertThatThrownBy(() -> Recovery.restore(backup, third))
                .hasMessageContainingAll("is damaged", "fails its checksum");
        assertThat(third.warehouse()).doesNotExist();
        assertThatThrownBy(() -> Recovery.backUp(first.port.client(), List.of(), folder, StorageSettings.NONE))
                .hasMessageContaining("holds something other than a backup");
    }

    @Test
    void theWarehouseAloneGivesEveryTableUpToItsLastFlush() throws IOException {
        first.sql(
                "CREATE DATABASE \"Empty one\"",
                "CREATE DATABASE gone",
                "DROP DATABASE gone",
                "CREATE TABLE \"Bare.Table\" (x INT)",
                "CREATE TABLE dropped (x INT)",
                "DROP TABLE dropped");
        IntStream.range(0, 4).forEach(round -> Region.churn(first.node(), round));
        first.node().checkpoint();
        first.sql(
                "ALTER TABLE k ADD COLUMN note VARCHAR",
                "INSERT INTO k SELECT range, 0, 50, 'new' FROM range(9)",
                "CALL flush('k')",
                "ALTER TABLE a SET ('flush.interval' = '1h')");
        List<List<Object>> keyed = Region.snapshot(first.node(), "k");
        List<List<Object>> ends =
                first.sql("SELECT max(_offset) + 1, max(_commit) FROM \"k$changes\" WHERE _shard = 0");
        List<Object> appended = Region.views(first.node(), "a");
        List<TableDefinition> tables = first.node().catalog().tables();
        first.sql("INSERT INTO a VALUES (1000, 0, 0)");
        assertThatThrownBy(() -> Recovery.restoreFromWarehouse(first.settings, false))
                .hasMessageContaining("is in use");
        loseDisk();
        Recovery.restoreFromWarehouse(first.settings, false);
        first.start();

        assertThat(first.node().catalog().tables()).isEqualTo(tables);
        assertThat(first.node().catalog().databases()).containsExactly("default", "Empty one");
        assertThat(Region.snapshot(first.node(), "k")).isEqualTo(keyed);
        assertThat(Region.views(first.node(), "a")).isEqualTo(appended);
        assertExpired("k", Position.origin(first.node().catalog().table(TableName.of("k"))));
        first.sql(
                "INSERT INTO k SELECT range, 0, 60, 'after' FROM range(9)",
                "CALL flush('k')",
                "CREATE TABLE fresh (x INT)");
        List<Object> next = first.sql("SELECT min(_offset), min(_commit) FROM \"k$changes\" WHERE _shard = 0")
                .get(0);
        assertThat(next.get(0)).isEqualTo(ends.get(0).get(0));
        assertThat((Long) next.get(1)).isGreaterThan((Long) ends.get(0).get(1));
        assertThat(first.node().catalog().table(TableName.of("fresh")).id().value())
                .isEqualTo(5);
        first.sql("TRUNCATE k", "CALL flush('k')");
        assertThat(Region.snapshot(first.node(), "k")).isEmpty();
    }

    @Test
    void offsetsCanJumpPastEveryPositionOfTheLostTail() throws IOException {
        assertThatThrownBy(() -> Recovery.restoreFromWarehouse(second.settings, true))
                .hasMessageContaining("has no catalog");
        Region.churn(first.node(), 1);
        List<List<Object>> flushed = Region.snapshot(first.node(), "k");
        first.sql("INSERT INTO k VALUES (500, 0, 0)");
        Position lost = first.node()
                .owners()
                .get(1)
                .tables()
                .end(first.node().catalog().table(TableName.of("k")).id());
        loseDisk();
        Recovery.restoreFromWarehouse(first.settings, true);
        first.start();

        assertThat(Region.snapshot(first.node(), "k")).isEqualTo(flushed);
        first.sql("INSERT INTO k SELECT range, 0, 7 FROM range(100, 200)", "CALL flush('k')");
        assertExpired("k", lost);
        assertThat(Region.snapshot(first.node(), "k")).hasSize(flushed.size() + 100);
        first.stop();
        assertThatThrownBy(() -> Recovery.restoreFromWarehouse(first.settings, true))
                .hasMessageContaining("is not empty");
    }

    @Test
    void aFlushThatWasCutShortIsRolledBack() throws IOException {
        Path data = folder.resolve("simulated");
        try (SimulatedNode lost = new SimulatedNode(data, 3, SimulatedNode.ROOMY)) {
            lost.sql("CREATE TABLE k " + Region.KEYED);
            Region.sql(
                    lost.node(), "INSERT INTO k VALUES (1, 0, 1)", "CALL flush('k')", "INSERT INTO k VALUES (2, 0, 1)");
            lost.disk().crashWhen(operation -> operation.contains(".deltacommit.tmp"));
            assertThatThrownBy(() -> lost.sql("CALL flush('k')")).hasMessageContaining("crashed");
            lost.cutPower();
        }
        Files.move(
                data.resolve("warehouse"),
                Files.createDirectories(second.settings.warehouse().getParent()).resolve("warehouse"));
        Recovery.restoreFromWarehouse(second.settings, false);
        // Seen on the disk, since the upkeep of a started node may roll it back at any moment.
        assertThat(second.settings
                        .warehouse()
                        .resolve("default/k/.hoodie/timeline")
                        .toFile()
                        .list())
                .filteredOn(name -> name.matches("[\\d_]+\\.deltacommit(\\.requested)?"))
                .extracting(name -> name.endsWith(".requested"))
                .containsExactlyInAnyOrder(true, true, false);

        second.start().sql("INSERT INTO k VALUES (3, 0, 1)", "CALL flush('k')");
        assertThat(second.sql("SELECT count(*) FROM \"k$timeline\" WHERE state <> 'COMPLETED'"))
                .containsExactly(List.of(0L));
        assertThat(second.sql("SELECT id FROM k ORDER BY id")).containsExactly(List.of(1L), List.of(3L));
    }

    @Test
    void anAdoptedTableIsInTheWarehousesCatalogAndOnceUpgradedInABackup() throws IOException {
        Region.churn(first.node(), 1);
        Path home = folder.resolve("home");
        first.sql("CALL detach('k')");
        Files.move(first.settings.warehouse().resolve("default/k"), home);
        first.sql("CALL adopt('theirs', '" + home + "')");
        List<List<Object>> rows = Region.snapshot(first.node(), "theirs");
        loseDisk();
        assertThat(Recovery.restoreFromWarehouse(first.settings, false).ends())
                .containsOnlyKeys(TableName.of("a"), TableName.of("theirs"));
        assertThat(Region.snapshot(first.start().node(), "theirs"))
                .isEqualTo(rows)
                .hasSize(10);
        assertThat(backUp().adopted()).containsExactly(TableName.of("theirs"));

        first.sql("CALL upgrade('theirs')", "INSERT INTO theirs VALUES (77, 0, 1)");
        List<Object> views = Region.views(first.node(), "theirs");
        backUp();
        first.stop();
        new LocalDisk().delete(home);
        Recovery.restore(backup, second.settings);
        second.start().sql("CALL flush('theirs')");
        assertThat(Region.views(second.node(), "theirs")).isEqualTo(views);
    }

    @Test
    void aCopyGivesOnlyTheFilesThatItLists() {
        RecoveryCalls calls = first.node().recovery();
        JsonNode lease = LakeJson.read(calls.answer("open", "{\"tables\":[\"1\"]}".getBytes(UTF_8)), JsonNode.class)
                .requiredAt("/parts/0/lease");
        Function<String, byte[]> piece = path ->
                "{\"lease\":%s,\"table\":\"1\",\"position\":0,\"file\":{\"path\":\"%s\",\"bytes\":1,\"stamp\":0}}"
                        .formatted(lease, path)
                        .getBytes(UTF_8);

        assertThatThrownBy(() -> calls.answer("read", piece.apply("other")))
                .hasMessageContaining("The copy has no file 'other'");
        assertThatThrownBy(() -> calls.answer("read", piece.apply("../a/other")))
                .hasMessageContaining("is no file of a table");
        for (String malformed : List.of("", "null", "{}", "{\"tables\":[null]}", "{\"tables\":[\"x\"]}")) {
            assertThatThrownBy(() -> calls.answer("open", malformed.getBytes(UTF_8)))
                    .hasMessageContaining("That is no valid");
        }
    }

    private void assertExpired(String name, Position position) {
        TableDefinition table = first.node().catalog().table(TableName.of(name));
        assertThatThrownBy(() -> first.node().reads().subscribe(table, new Start.At(position), Selection.ALL, false))
                .hasMessageContaining("the earliest position is");
    }

    private void loseDisk() throws IOException {
        first.stop();
        new LocalDisk().delete(first.settings.data());
    }

    private BackupFolder.Report backUp(TableName... only) {
        return Recovery.backUp(first.port.client(), List.of(only), backup, StorageSettings.NONE);
    }
}
