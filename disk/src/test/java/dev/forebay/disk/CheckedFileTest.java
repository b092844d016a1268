package dev.forebay.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckedFileTest {
    private static final byte[] OLD = "old".getBytes(UTF_8);
    private static final byte[] NEW = "a newer and longer payload".getBytes(UTF_8);

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private Path file;

    @BeforeEach
    void chooseFile(@TempDir Path folder) {
        file = folder.resolve("state");
    }

    private static void write(Disk disk, Path file, byte[] payload) {
        CheckedFile.write(disk, file, "test state", 2, payload);
    }

    private Optional<byte[]> read(Disk from) {
        return CheckedFile.read(from, file, "test state", 2);
    }

    @Test
    void aMissingFileIsNotAnEmptyPayload() {
        assertThat(read(disk)).isEmpty();
        write(disk, file, new byte[0]);
        assertThat(read(disk)).contains(new byte[0]);
    }

    @Test
    void everyChangedByteAndEveryCutIsNoticed() throws IOException {
        write(disk, file, NEW);
        byte[] intact = Files.readAllBytes(file);
        for (int i = 0; i < intact.length; i++) {
            byte[] flipped = intact.clone();
            flipped[i] ^= 0x10;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(intact, i))) {
                Files.write(file, damaged);
                assertThatThrownBy(() -> read(disk))
                        .hasFieldOrPropertyWithValue("code", ErrorCode.CORRUPT_DATA)
                        .hasMessageContaining("The test state " + file + " is damaged");
            }
        }
    }

    @Test
    void anotherKindOrANewerVersionIsRefusedByName() {
        write(disk, file, NEW);

        assertThatThrownBy(() -> CheckedFile.read(disk, file, "test state", 1))
                .hasFieldOrPropertyWithValue("code", ErrorCode.UNSUPPORTED)
                .hasMessageContainingAll(file.toString(), "format version 2", "newer Forebay");
        assertThatThrownBy(() -> CheckedFile.read(disk, file, "checkpoint", 2))
                .hasMessageContaining("it holds a test state");
    }

    @Test
    void aCrashAtAnyStepLeavesTheOldPayloadOrTheNew() {
        for (int seed = 0; seed < 200; seed++) {
            SimulatedDisk crashing = new SimulatedDisk(seed);
            write(crashing, file, OLD);
            crashing.crashAfter(seed % 7);
            try {
                write(crashing, file, NEW);
                assertThat(read(crashing.restart())).contains(NEW);
            } catch (ForebayException e) {
                assertThat(e).hasMessageContaining("crashed");
                assertThat(read(crashing.restart()).orElseThrow()).isIn(OLD, NEW);
            }
        }
    }

    @Test
    void aFullDiskIsNamedAndLeavesOnlyTheOldFile() throws IOException {
        write(disk, file, OLD);
        disk.setFull(true);

        assertThatThrownBy(() -> write(disk, file, NEW))
                .hasFieldOrPropertyWithValue("code", ErrorCode.DISK_FULL)
                .hasMessageContaining(file + ": the disk is full");
        assertThat(read(disk)).contains(OLD);
        assertThat(disk.list(file.getParent())).containsExactly(file);
    }

    @Test
    void anyOtherFaultIsUnavailable() {
        disk.failNextSync(AtomicFile::isTemporary);

        assertThatThrownBy(() -> write(disk, file, NEW))
                .hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE)
                .hasMessage("Could not write the test state " + file + ": Input/output error");
    }
}
