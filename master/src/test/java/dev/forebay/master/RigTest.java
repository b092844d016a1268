package dev.forebay.master;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fresh {@link MasterRig}. */
public abstract class RigTest {
    protected MasterRig rig;

    @BeforeEach
    void openRig(@TempDir Path folder) {
        rig = new MasterRig(folder);
    }

    @AfterEach
    void closeRig() {
        rig.close();
    }

    protected static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .atMost(MasterRig.PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    protected static void assertRefused(Runnable call, ErrorCode code, String message) {
        assertThatThrownBy(call::run).hasMessageContaining(message).hasFieldOrPropertyWithValue("code", code);
    }

    /** Runs a call that is expected to wait, on a thread of its own. */
    protected static CompletableFuture<Void> inBackground(Runnable call) {
        return CompletableFuture.runAsync(call, task -> new Thread(task).start());
    }
}
