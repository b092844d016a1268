package dev.forebay.cluster.route;

import dev.forebay.cluster.peer.Conversation;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A conversation with the owner of a group. It gives up on a silent owner as soon as another node has succeeded it. */
final class OwnerLink implements AutoCloseable {
    /** How late a waiting thread may notice what no message tells it. */
    static final Duration GLANCE = Duration.ofMillis(100);

    /** A deposed owner that is alive says what became of the request, which is better than not knowing. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private final Conversation conversation;
    private final BooleanSupplier deposed;
    private final NodeAddress node;
    private long trustedAtNanos = System.nanoTime();

    OwnerLink(Conversation conversation, NodeAddress node, BooleanSupplier deposed) {
        this.conversation = conversation;
        this.node = node;
        this.deposed = deposed;
    }

    /** Gives {@code NOT_OWNER} if the owner is lost, since this message has then not left. */
    void send(Object message) {
        sending(() -> conversation.send(message));
    }

    void send(Object message, VectorSchemaRoot batch) {
        sending(() -> conversation.send(message, batch));
    }

    /** Waits for a {@link #GLANCE} at most. Gives {@code OUTCOME_UNKNOWN} if the owner is lost. */
    <T> Optional<T> receive(Class<T> type, Duration maxWait) {
        Optional<T> message = conversation.receive(type, maxWait.compareTo(GLANCE) < 0 ? maxWait : GLANCE);
        if (message.isPresent() || !deposed.getAsBoolean()) {
            trustedAtNanos = System.nanoTime();
        } else if (System.nanoTime() - trustedAtNanos > GRACE_NANOS) {
            throw new ForebayException(
                    ErrorCode.OUTCOME_UNKNOWN, "Node %s fell silent, and another has taken its place".formatted(node));
        }
        return message;
    }

    /** Waits for as long as the owner lives and stays the owner. */
    <T> T await(Class<T> type) {
        Optional<T> message;
        do {
            message = receive(type, GLANCE);
        } while (message.isEmpty());
        return message.get();
    }

    VectorSchemaRoot batch() {
        return conversation.batch();
    }

    @Override
    public void close() {
        conversation.close();
    }

    /** For a step that has stored nothing, whatever has become of the owner. */
    static <T> T harmless(Supplier<T> step) {
        try {
            return step.get();
        } catch (ForebayException failure) {
            throw failure.code() == ErrorCode.OUTCOME_UNKNOWN
                    ? new ForebayException(ErrorCode.NOT_OWNER, failure.getMessage(), failure)
                    : failure;
        }
    }

    private static void sending(Runnable send) {
        harmless(() -> {
            send.run();
            return true;
        });
    }
}
