package dev.forebay.cluster.transactions;

import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.transactions.TransactionChange;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.Micros;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Aborts abandoned transactions. It runs on a single node, and on a master for as long as it leads. */
public final class TransactionTimeouts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionTimeouts.class);
    private static final Duration CHECK_EVERY = Duration.ofMillis(250);

    private final CountDownLatch closed = new CountDownLatch(1);

    public TransactionTimeouts(Decisions decisions, Clock clock) {
        Thread thread = new Thread(() -> run(decisions, clock), "forebay-transaction-timeouts");
        thread.setDaemon(true);
        thread.start();
    }

    private void run(Decisions decisions, Clock clock) {
        try {
            while (!closed.await(CHECK_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
                expire(decisions, Micros.of(clock.instant()));
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    private static void expire(Decisions decisions, long nowMicros) {
        try {
            if (decisions.state().transactions().anyExpired(nowMicros)) {
                decisions.decide(new Decision.OfTransactions(new TransactionChange.Expire(nowMicros)));
            }
        } catch (ForebayException failure) {
            LOG.debug("Abandoned transactions wait for the master's log", failure);
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
