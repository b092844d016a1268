package dev.forebay.log;

import static dev.forebay.log.Entries.append;
import static dev.forebay.log.Entries.replay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.disk.DiskFile;
import dev.forebay.disk.LocalDisk;
import dev.forebay.disk.SimulatedDisk;
import dev.forebay.model.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A log of three files with two entries each, harmed in every way that it must notice. */
class LogRecoveryTest {
    private static final List<String> ENTRIES =
            IntStream.rangeClosed(1, 6).mapToObj(i -> "two fill a file: " + i).toList();
    private static final int GROUP_BYTES =
            GroupHeader.BYTES + Integer.BYTES + ENTRIES.get(0).length();

    @TempDir
    Path folder;

    private WriteAheadLog.Opener opener() {
        return FileLog.opener(new SimulatedDisk(1), folder, 100);
    }

    @BeforeEach
    void writeLog() {
        try (WriteAheadLog log = opener().open(0, (address, payload) -> {})) {
            ENTRIES.forEach(text -> append(log, text).join());
        }
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new HashMap<>();
        for (Path file : new LocalDisk().list(folder)) {
            contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
        }
        return contents;
    }

    private void assertRefused(long appliedIndex, ErrorCode code, Path file, String reason) throws IOException {
        Map<Path, String> before = contents();
        List<LogAddress> replayed = new ArrayList<>();
        assertThatThrownBy(() -> opener().open(appliedIndex, (address, payload) -> replayed.add(address)))
                .hasFieldOrPropertyWithValue("code", code)
                .hasMessageContainingAll(file.toString(), reason);
        assertThat(contents()).isEqualTo(before);
        assertThat(replayed).isEmpty();
    }

    @Test
    void aTailTornAtAnyByteIsCutAndWrittenOver() throws IOException {
        Path last = LogFile.pathOf(folder, 5);
        byte[] intact = Files.readAllBytes(last);
        for (int length = 0; length < intact.length; length++) {
            Files.write(last, Arrays.copyOf(intact, length));
            assertThat(replay(opener(), 0)).isEqualTo(ENTRIES.subList(0, 4 + length / GROUP_BYTES));
        }
        Files.write(last, Arrays.copyOf(intact, 2 * GROUP_BYTES - 1));
        try (WriteAheadLog log = opener().open(0, (address, payload) -> {})) {
            append(log, "new").join();
        }
        assertThat(replay(opener(), 4)).containsExactly(ENTRIES.get(4), "new");
    }

    @Test
    void aCopyOfTheLogInATornEntryIsNotTakenForLaterWrites() throws IOException {
        Path last = LogFile.pathOf(folder, 5);
        byte[] intact = Files.readAllBytes(last);
        Files.write(last, Arrays.copyOf(Arrays.copyOf(intact, 2 * GROUP_BYTES), 2 * GROUP_BYTES + 36));
        Files.write(last, intact, StandardOpenOption.APPEND);

        assertThat(replay(opener(), 0)).isEqualTo(ENTRIES);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5})
    void damageToAnyAcknowledgedByteStopsTheOpen(int firstIndex) throws IOException {
        Path file = LogFile.pathOf(folder, firstIndex);
        byte[] intact = Files.readAllBytes(file);
        for (int i = 0; i < 2 * GROUP_BYTES; i++) {
            byte[] damaged = intact.clone();
            damaged[i] ^= 1;
            Files.write(file, damaged);
            assertRefused(0, ErrorCode.CORRUPT_DATA, file, "damaged at byte " + i / GROUP_BYTES * GROUP_BYTES);
        }
    }

    @Test
    void anOlderFileThatWasCutShortStopsTheOpen() throws IOException {
        Path file = LogFile.pathOf(folder, 3);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), GROUP_BYTES));

        assertRefused(0, ErrorCode.CORRUPT_DATA, file, "damaged");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5})
    void aMissingFileStopsTheOpen(int firstIndex) throws IOException {
        Path file = LogFile.pathOf(folder, firstIndex);
        Files.delete(file);

        assertRefused(0, ErrorCode.CORRUPT_DATA, file, "missing");
    }

    @Test
    void aLogThatEndsBeforeItsCheckpointStopsTheOpen() throws IOException {
        assertRefused(7, ErrorCode.CORRUPT_DATA, LogFile.pathOf(folder, 5), "damaged");
        new LocalDisk().delete(folder);
        assertRefused(6, ErrorCode.CORRUPT_DATA, LogFile.pathOf(folder, 7), "missing");
    }

    @Test
    void aNewerFormatIsRefusedByName() throws IOException {
        Path file = LogFile.pathOf(folder, 5);
        try (DiskFile open = new LocalDisk().open(file)) {
            open.write(0, new GroupHeader(2, GroupHeader.Kind.ENTRIES, 5, 1, 10, 0).encode(5, 0));
        }

        assertRefused(0, ErrorCode.UNSUPPORTED, file, "format version 2");
    }
}
