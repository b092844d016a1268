package dev.forebay.tableserver.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SealPaceTest {
    private static final long LEAD = 100;

    private final AtomicLong applied = new AtomicLong();

    @Test
    void aWriterWaitsOnlyUntilTheRunningSealHasComeNearEnough() throws InterruptedException {
        SealPace pace = new SealPace(applied::get, LEAD, Duration.ofHours(1));
        applied.set(LEAD);
        pace.awaitTurn(LEAD);

        applied.set(LEAD + 30);
        pace.advanceBy(29);
        Thread writer = waitingWriter(pace);
        pace.advanceBy(1);
        writer.join();
    }

    @Test
    void theEndOfASealCountsForAllThatItCovered() throws InterruptedException {
        SealPace pace = new SealPace(applied::get, LEAD, Duration.ofHours(1));
        applied.set(1000);
        Thread writer = waitingWriter(pace);
        pace.standsAt(1000 - LEAD);
        writer.join();
    }

    @Test
    void aStalledSealerHoldsNobodyUpAndThenWritersGoAtHalfItsSpeed() {
        SealPace pace = new SealPace(applied::get, LEAD, Duration.ofMillis(50));
        for (int write = 1; write <= 10_000; write++) {
            applied.set(write * LEAD);
            pace.awaitTurn(LEAD);
        }

        pace.advanceBy(40);
        assertThat(pace.ceiling()).isEqualTo(applied.get() + 20);
    }

    @Test
    void aQuietTableDoesNotWait() {
        SealPace pace = new SealPace(applied::get, 6400, Duration.ofHours(1));
        applied.set(100_000);
        pace.awaitTurn(99);

        assertThat(pace.ceiling()).isEqualTo(6400);
    }

    @Test
    void aSealerThatIsBusyWithTriflesCountsAsStalled() {
        long lead = 1L << 30;
        SealPace pace = new SealPace(applied::get, lead, Duration.ofMillis(50));
        for (int write = 1; write <= 10_000; write++) {
            applied.set(write * lead);
            pace.advanceBy(100);
            pace.awaitTurn(lead);
        }

        assertThat(pace.ceiling()).isEqualTo(applied.get());
    }

    private static Thread waitingWriter(SealPace pace) {
        Thread writer = new Thread(() -> pace.awaitTurn(LEAD));
        writer.start();
        await().until(() -> writer.getState() == Thread.State.TIMED_WAITING);
        return writer;
    }
}
