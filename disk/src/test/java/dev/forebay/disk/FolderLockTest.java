package dev.forebay.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderLockTest {
    @TempDir
    Path folder;

    /** Says whether it got the lock, and holds it until it is killed or its input ends. */
    static final class OtherProcess {
        public static void main(String[] arguments) throws IOException {
            try (FolderLock lock = FolderLock.acquire(Path.of(arguments[0]))) {
                System.out.println("locked");
                System.in.readAllBytes();
            } catch (ForebayException e) {
                System.out.println(e.getMessage());
            }
        }

        private OtherProcess() {}
    }

    private Process startOther() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ProcessBuilder(
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherProcess.class.getName(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    @Test
    void aSecondOpenInThisProcessIsRefusedUnderAnyName() throws IOException {
        Path data = folder.resolve("new/data");
        try (FolderLock lock = FolderLock.acquire(data)) {
            Path link = Files.createSymbolicLink(folder.resolve("link"), data);
            assertThatThrownBy(() -> FolderLock.acquire(link))
                    .hasMessageContaining(link + " is in use by another Forebay server in this process");
        }
        FolderLock.acquire(data).close();
    }

    @Test
    @Tag("slow")
    void aRefusedOpenDoesNotFreeTheLockForOtherProcesses() throws IOException {
        try (FolderLock lock = FolderLock.acquire(folder)) {
            assertThatThrownBy(() -> FolderLock.acquire(folder)).hasMessageContaining("in use");
            Process other = startOther();
            try {
                assertThat(other.inputReader(UTF_8).readLine())
                        .contains("pid " + ProcessHandle.current().pid());
            } finally {
                other.destroyForcibly();
            }
        }
    }

    @Test
    @Tag("slow")
    void killingTheHolderFreesTheLock() throws IOException, InterruptedException {
        Process other = startOther();
        try {
            assertThat(other.inputReader(UTF_8).readLine()).isEqualTo("locked");
            assertThatThrownBy(() -> FolderLock.acquire(folder))
                    .hasMessageContaining(folder + " is in use by another Forebay process (pid " + other.pid() + ")");
        } finally {
            other.destroyForcibly().waitFor();
        }
        FolderLock.acquire(folder).close();
    }
}
