package dev.forebay.tableserver.flush;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;

class FlushCrewTest {
    private final FlushCrew crew = new FlushCrew(2);
    private final Map<Integer, Thread> writers = new ConcurrentHashMap<>();

    @Test
    void aSmallFlushStaysOnItsThread() {
        crew.forEachShard(4, false, shard -> writers.put(shard, Thread.currentThread()));

        assertThat(writers).containsOnlyKeys(0, 1, 2, 3);
        assertThat(writers.values()).containsOnly(Thread.currentThread());
    }

    @Test
    void aLargeOneGetsTheFreeCoresAgainAfterAFailureThatWaitedForItsHelper() {
        Phaser pair = new Phaser(2);
        Thread own = Thread.currentThread();
        assertThatThrownBy(() -> crew.forEachShard(2, true, shard -> {
                    pair.arriveAndAwaitAdvance();
                    if (Thread.currentThread() == own) {
                        throw new ForebayException(ErrorCode.UNAVAILABLE, "The disk is gone");
                    }
                    writers.put(shard, Thread.currentThread());
                }))
                .hasMessage("The disk is gone");
        assertThat(writers).hasSize(1);

        crew.forEachShard(6, true, shard -> {
            pair.arriveAndAwaitAdvance();
            writers.put(shard, Thread.currentThread());
        });

        assertThat(writers).hasSize(6);
        assertThat(Set.copyOf(writers.values())).hasSize(2);
    }
}
