package dev.forebay.cluster.peer;

import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Messages in both directions, in order. A sender waits while the receiver is behind. One thread may send while another
 * receives. Once the other side has failed, each call throws its error; once it has closed, or is lost or silent to
 * pings, {@code OUTCOME_UNKNOWN}. Messages that arrived before that are still received.
 */
public interface Conversation extends AutoCloseable {
    /** Sends a record as JSON. */
    void send(Object message);

    /** Sends a record and a batch, which stays the caller's. */
    void send(Object message, VectorSchemaRoot batch);

    /** The next message, or nothing if none came in time. */
    <T> Optional<T> receive(Class<T> type, Duration maxWait);

    /** The batch that came with the last message. It is one root while the schema stays, and the conversation owns it. */
    VectorSchemaRoot batch();

    /** Runs {@code action} when the other side closes, fails or is lost. It must not block. */
    void onEnd(Runnable action);

    @Override
    void close();
}
