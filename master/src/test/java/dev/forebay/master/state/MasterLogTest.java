package dev.forebay.master.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.disk.SimulatedDisk;
import dev.forebay.lake.DataFile;
import dev.forebay.master.MasterRig;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MasterLogTest {
    private static final TableDefinition TABLE =
            MasterRig.spec("\"é.\uD83D\"", true).define(new TableId(1));

    private SimulatedDisk disk = new SimulatedDisk(1);

    @TempDir
    Path folder;

    private MasterLog openWithLiveTable(Path where) {
        MasterLog log = MasterLog.in(disk, where);
        log.decide(new Decision.BeginCreate(TABLE, 1));
        log.decide(new Decision.FinishCreate(TABLE.id()));
        return log;
    }

    private static Decision.RecordCommit commit(long from, long to, int pathLength) {
        DataFile file = new DataFile("day=1", "group", "p".repeat(pathLength), true, 1, 2, 3, 1);
        return new Decision.RecordCommit(
                "20", List.of(file), Position.of(TABLE.id(), from), Position.of(TABLE.id(), to));
    }

    @Test
    void aCommitIsRecordedOnlyOnTopOfTheLastOneOfALiveTable() {
        try (MasterLog log = openWithLiveTable(folder)) {
            Consumer<Decision> assertRefused = decision -> assertThatThrownBy(() -> log.decide(decision))
                    .hasMessage("The catalog changed before the step RecordCommit could take effect");
            log.decide(commit(0, 5, 1));
            assertRefused.accept(commit(0, 6, 1));
            log.decide(new Decision.FinishCommit(TABLE.id()));
            assertRefused.accept(commit(0, 7, 1));
            log.decide(new Decision.BeginDrop(TABLE.id()));
            assertRefused.accept(commit(5, 8, 1));
        }
        try (MasterLog replayed = MasterLog.in(disk.restart(), folder)) {
            assertThat(replayed.state().allTables())
                    .containsExactly(new TableState(
                            TABLE,
                            TableState.Phase.DROPPING,
                            Position.of(TABLE.id(), 5),
                            Optional.empty(),
                            Placement.in(1)));
        }
    }

    @Test
    void aCrashAtAnyStepOfACheckpointKeepsEveryDecision() throws IOException {
        Decision.RecordCommit large = commit(0, 5, (int) MasterLog.CHECKPOINT_AFTER_BYTES);
        for (int round = 0; round < 60; round++) {
            Path where = folder.resolve("round" + round);
            try (MasterLog log = openWithLiveTable(where)) {
                log.decide(new Decision.CreateDatabase("Sales"));
                // The decision itself takes a write and a sync.
                disk.crashAfter(2 + round % 15);
                log.decide(large);
            }
            boolean crashed = disk.hasCrashed();
            disk = disk.restart();
            try (MasterLog log = MasterLog.in(disk, where)) {
                assertThat(log.state().databases()).containsExactly("default", "Sales");
                assertThat(log.state().nextTableId()).isEqualTo(new TableId(2));
                assertThat(log.state().allTables())
                        .containsExactly(new TableState(
                                TABLE,
                                TableState.Phase.LIVE,
                                Position.origin(TABLE),
                                Optional.of(large),
                                Placement.in(1)));
            }
            if (round % 15 == 14) {
                assertThat(crashed).isFalse();
                assertThat(disk.list(where.resolve("log")))
                        .singleElement()
                        .satisfies(file -> assertThat(file).isEmptyFile());
            }
        }
    }

    @Test
    void aLostCheckpointStopsTheStart() throws IOException {
        try (MasterLog log = openWithLiveTable(folder)) {
            log.decide(commit(0, 5, (int) MasterLog.CHECKPOINT_AFTER_BYTES));
        }
        Files.delete(folder.resolve("checkpoint"));

        assertThatThrownBy(() -> MasterLog.in(disk, folder))
                .hasFieldOrPropertyWithValue("code", ErrorCode.CORRUPT_DATA)
                .hasMessageContaining("entry 1 is missing");
    }
}
