package dev.forebay.cluster.route;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Subscription;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A scan or a look-up at an owner on another node. */
final class ForwardedRows implements BatchStream {
    private final ForwardedRead read;
    private final Cancellation cancellation;
    private boolean whole;
    private boolean waiting;

    ForwardedRows(ForwardedRead read, Cancellation cancellation) {
        this.read = read;
        this.cancellation = cancellation;
    }

    /** Takes the only batch now, if there is one, so that nothing can fail later. */
    BatchStream fetched() {
        try {
            waiting = next();
            whole = true;
            return this;
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return read.batch();
    }

    @Override
    public boolean next() {
        if (whole) {
            boolean found = waiting;
            waiting = false;
            return found;
        }
        while (!cancellation.isCancelled()) {
            Subscription.Poll found = read.poll(OwnerLink.GLANCE);
            if (found != Subscription.Poll.IDLE) {
                return found == Subscription.Poll.BATCH;
            }
        }
        throw new ForebayException(ErrorCode.CANCELLED, "The scan was cancelled");
    }

    @Override
    public void close() {
        read.close();
    }
}
