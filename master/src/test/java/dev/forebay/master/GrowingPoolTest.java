package dev.forebay.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class GrowingPoolTest {
    @Test
    void tasksThatHangHoldUpNoOther() throws InterruptedException {
        GrowingPool pool = new GrowingPool("test", 1, 4);
        Semaphore storage = new Semaphore(0);
        AtomicBoolean ran = new AtomicBoolean();
        for (int i = 0; i < 3; i++) {
            pool.execute(storage::acquireUninterruptibly);
        }
        pool.execute(() -> ran.set(true));

        await().atMost(MasterRig.PATIENCE).until(() -> {
            pool.resize();
            return ran.get();
        });

        storage.release(3);
        assertThat(pool.shutDown(MasterRig.PATIENCE)).isTrue();
    }
}
