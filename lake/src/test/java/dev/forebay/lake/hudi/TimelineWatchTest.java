package dev.forebay.lake.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.disk.LocalDisk;
import dev.forebay.lake.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimelineWatchTest {
    private static final FileTime LONG_AGO = FileTime.fromMillis(1_000_000);

    private Path folder;
    private TimelineWatch watch;
    private long nanos;
    private int listings;

    @BeforeEach
    void open(@TempDir Path timeline) throws IOException {
        folder = Files.setLastModifiedTime(timeline, LONG_AGO);
        watch = new TimelineWatch(new DurableFiles(new LocalDisk()), folder, () -> nanos);
        assertThat(pollAfter(Duration.ZERO)).isFalse();
    }

    @Test
    void anIdleFolderIsNotListedUntilItChanges() throws IOException {
        for (int poll = 0; poll < 5; poll++) {
            assertThat(pollAfter(TimelineWatch.GRAIN)).isFalse();
        }
        assertThat(listings).isEqualTo(2);

        Files.createFile(folder.resolve("commit"));
        for (int poll = 0; poll < 5; poll++) {
            assertThat(pollAfter(TimelineWatch.GRAIN)).isTrue();
        }
    }

    @Test
    void aChangeWithinTheGrainOfTheLastIsSeen() throws IOException {
        assertThat(pollAfter(TimelineWatch.GRAIN.dividedBy(2))).isFalse();
        commitAndKeepTheTime();
        assertThat(pollAfter(TimelineWatch.GRAIN)).isTrue();
    }

    @Test
    void aFolderThatKeepsNoTimeIsListedInTheEnd() throws IOException {
        assertThat(pollAfter(TimelineWatch.GRAIN)).isFalse();
        commitAndKeepTheTime();
        assertThat(pollAfter(TimelineWatch.LONGEST_TRUST)).isTrue();
    }

    private void commitAndKeepTheTime() throws IOException {
        Files.createFile(folder.resolve("commit"));
        Files.setLastModifiedTime(folder, LONG_AGO);
    }

    private boolean pollAfter(Duration time) throws IOException {
        nanos += time.toNanos();
        return watch.hasNews(() -> {
            listings++;
            return Files.exists(folder.resolve("commit"));
        });
    }
}
