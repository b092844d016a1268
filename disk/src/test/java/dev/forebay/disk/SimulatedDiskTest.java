package dev.forebay.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crash tests prove something only if this disk really loses what a real one may lose, and nothing else. */
class SimulatedDiskTest {
    private static final String MISSING = "(missing)";

    @TempDir
    Path root;

    private interface Steps {
        void run(SimulatedDisk disk, Path file) throws IOException;
    }

    /** What a file that held "old" durably can hold after these steps and a power cut. */
    private Set<String> outcomes(Steps steps) throws IOException {
        Set<String> outcomes = new HashSet<>();
        for (int seed = 0; seed < 150; seed++) {
            Path file =
                    Files.writeString(Files.createTempDirectory(root, "case").resolve("file"), "old");
            SimulatedDisk disk = new SimulatedDisk(seed);
            steps.run(disk, file);
            disk.restart();
            outcomes.add(Files.exists(file) ? Files.readString(file) : MISSING);
        }
        return outcomes;
    }

    private static DiskFile write(Disk disk, Path file, long position, String text) throws IOException {
        DiskFile open = disk.open(file);
        open.write(position, UTF_8.encode(text));
        return open;
    }

    @Test
    void unsyncedBytesAreDroppedTornZeroedOrKept() throws IOException {
        assertThat(outcomes((disk, file) -> write(disk, file, 3, "ab")))
                .containsOnly("old", "olda", "oldab", "old\0\0");
        assertThat(outcomes((disk, file) -> write(disk, file, 3, "ab").sync())).containsOnly("oldab");
    }

    @Test
    void anUnsyncedTruncationCanBringBackWhatItRemoved() throws IOException {
        assertThat(outcomes((disk, file) -> write(disk, file, 3, "ab").truncate(1)))
                .contains("o", "old", "oldab");
    }

    @Test
    void aSyncAfterAFailedOneDoesNotStoreWhatWasLost() throws IOException {
        assertThat(outcomes((disk, file) -> {
                    DiskFile open = write(disk, file, 3, "ab");
                    disk.failNextSync(file::equals);
                    assertThatThrownBy(open::sync).hasMessage("Input/output error");
                    open.sync();
                }))
                .contains("old", "oldab");
    }

    @Test
    void namesAreDurableOnlyOnceTheirFolderIsSynced() throws IOException {
        assertThat(outcomes(SimulatedDisk::delete)).containsOnly("old", MISSING);
        assertThat(outcomes((disk, file) -> disk.delete(file.getParent()))).containsOnly("old", MISSING);
        assertThat(outcomes((disk, file) -> {
                    write(disk, file.resolveSibling("new"), 0, "new").sync();
                    disk.rename(file.resolveSibling("new"), file);
                }))
                .containsOnly("old", "new");
        assertThat(outcomes((disk, file) -> {
                    disk.delete(file);
                    disk.syncFolder(file.getParent());
                    write(disk, file, 0, "new").sync();
                }))
                .containsOnly(MISSING, "new");
    }

    @Test
    void aRenameDoesNotSyncTheBytes() throws IOException {
        assertThat(outcomes((disk, file) -> {
                    write(disk, file.resolveSibling("new"), 0, "new");
                    disk.rename(file.resolveSibling("new"), file);
                    disk.syncFolder(file.getParent());
                }))
                .contains("", "new")
                .doesNotContain("old", MISSING);
    }

    @Test
    void aCrashedDiskStaysDeadAfterItsRestart() throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        disk.crashWhen(operation -> operation.equals("sync " + root.resolve("file")));
        DiskFile open = write(disk, root.resolve("file"), 0, "ab");

        assertThatThrownBy(open::sync).hasMessageContaining("crashed");
        assertThat(disk.operations()).isEqualTo(2);
        assertThat(disk.restart().hasCrashed()).isFalse();
        assertThatThrownBy(() -> disk.list(root)).hasMessageContaining("crashed");
    }
}
