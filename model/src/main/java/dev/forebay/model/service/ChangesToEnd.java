package dev.forebay.model.service;

import dev.forebay.model.batch.BatchStream;
import java.time.Duration;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A subscription that ends, as a stream. It takes the subscription over. */
public record ChangesToEnd(Subscription changes) implements BatchStream {
    private static final Duration WAIT = Duration.ofSeconds(1);

    @Override
    public VectorSchemaRoot batch() {
        return changes.batch();
    }

    @Override
    public boolean next() {
        Subscription.Poll found;
        do {
            found = changes.poll(WAIT);
        } while (found == Subscription.Poll.IDLE);
        return found == Subscription.Poll.BATCH;
    }

    @Override
    public void close() {
        changes.close();
    }
}
