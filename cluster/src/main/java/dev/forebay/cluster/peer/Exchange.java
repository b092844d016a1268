package dev.forebay.cluster.peer;

import static java.util.Objects.requireNonNull;

import dev.forebay.client.wire.Frame;
import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.cluster.peer.PeerProtocol.Arrival;
import dev.forebay.cluster.peer.PeerProtocol.Failure;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One end of a stream between two nodes, which threads can wait on. Network threads feed it, and never wait for it. */
final class Exchange implements Conversation {
    static final int MAX_MESSAGE_BYTES = 256 << 20;

    private static final int MAX_MESSAGES_AHEAD = 256;
    private static final int MAX_BYTES_AHEAD = 2 << 20;

    private final Wire wire;
    private final String peer;
    private final BufferAllocator allocator;
    private final Cancellation ending = new Cancellation();

    /** gRPC takes one writer at a time. Guards the two fields below. */
    private final Object writing = new Object();

    private @Nullable Schema sentSchema;
    private boolean finished;

    private final Deque<Arrival> inbox = new ArrayDeque<>();
    private long inboxBytes;
    private boolean asked = true;
    private boolean closed;
    private @Nullable Failure end;
    private @Nullable VectorSchemaRoot root;

    /** The gRPC call of either end. */
    interface Wire {
        boolean isReady();

        void send(Frame frame);

        void requestOne();

        /** Ends this direction after all that was sent. */
        void finish();

        /** Ends both directions at once. */
        void abort();
    }

    /** Whoever starts the call asks for its first message. */
    Exchange(Wire wire, String peer, BufferAllocator allocator) {
        this.wire = wire;
        this.peer = peer;
        this.allocator = allocator;
    }

    @Override
    public void send(Object message) {
        sendWhenReady(frameOf(message));
    }

    @Override
    public void send(Object message, VectorSchemaRoot batch) {
        Frame frame = withinLimit(Frame.batch(batch, PeerProtocol.MESSAGE + PeerJson.write(message)));
        awaitRoom(Long.MAX_VALUE);
        synchronized (writing) {
            if (!batch.getSchema().equals(sentSchema)) {
                sentSchema = batch.getSchema();
                write(Frame.schema(batch.getSchema(), PeerProtocol.SCHEMA));
            }
            write(frame);
        }
    }

    @Override
    public <T> Optional<T> receive(Class<T> type, Duration maxWait) {
        return receiveJson(TimeUnit.NANOSECONDS.convert(maxWait)).map(json -> PeerJson.read(json, type));
    }

    @Override
    public synchronized VectorSchemaRoot batch() {
        return requireNonNull(root, "No batch has arrived");
    }

    @Override
    public void onEnd(Runnable action) {
        ending.onCancel(action);
    }

    @Override
    public void close() {
        discard();
        finishWith(wire::finish);
    }

    static Frame frameOf(@Nullable Object message) {
        return withinLimit(Frame.note(PeerProtocol.MESSAGE + PeerJson.write(message)));
    }

    void sendWhenReady(Frame frame) {
        awaitRoom(Long.MAX_VALUE);
        write(frame);
    }

    /** False if the time ran out first. */
    synchronized boolean awaitRoom(long maxWaitNanos) {
        return await(() -> end == null && wire.isReady(), maxWaitNanos);
    }

    Optional<String> receiveJson(long maxWaitNanos) {
        long began = System.nanoTime();
        while (true) {
            String note;
            synchronized (this) {
                if (!await(() -> !inbox.isEmpty(), maxWaitNanos - (System.nanoTime() - began))) {
                    return Optional.empty();
                }
                note = load(inbox.remove());
            }
            askForMore();
            if (note.startsWith(PeerProtocol.MESSAGE)) {
                return Optional.of(note.substring(1));
            }
        }
    }

    /** Closes, and has the other side throw {@code failure}. */
    void fail(ForebayException failure) {
        discard();
        finishWith(() -> {
            wire.send(Frame.note(
                    PeerProtocol.FAILURE + PeerJson.write(new Failure(failure.code(), failure.getMessage()))));
            wire.finish();
        });
    }

    /** Gives up on the other side, whatever is still on its way. */
    void abort(String reason) {
        lost(reason);
        synchronized (writing) {
            finished = true;
            wire.abort();
        }
    }

    void arrived(Arrival arrival) {
        String note = arrival.frame().note();
        boolean failed = note.startsWith(PeerProtocol.FAILURE);
        synchronized (this) {
            asked = false;
            if (failed || end != null) {
                arrival.frame().close();
            } else {
                inbox.add(arrival);
                inboxBytes += arrival.bytes();
                notifyAll();
            }
        }
        if (failed) {
            ended(PeerJson.read(note.substring(1), Failure.class));
        }
        askForMore();
    }

    synchronized void mayHaveRoom() {
        notifyAll();
    }

    void lost(String reason) {
        ended(new Failure(ErrorCode.OUTCOME_UNKNOWN, "Node %s %s".formatted(peer, reason)));
    }

    private void ended(Failure failure) {
        synchronized (this) {
            if (end == null) {
                end = failure;
            }
            notifyAll();
        }
        ending.cancel();
    }

    private void write(Frame frame) {
        synchronized (writing) {
            if (!finished) {
                wire.send(frame);
            }
        }
    }

    private void finishWith(Runnable lastWords) {
        synchronized (writing) {
            if (!finished) {
                finished = true;
                lastWords.run();
            }
        }
    }

    private void askForMore() {
        synchronized (this) {
            if (asked || inbox.size() >= MAX_MESSAGES_AHEAD || inboxBytes >= MAX_BYTES_AHEAD) {
                return;
            }
            asked = true;
        }
        wire.requestOne();
    }

    private void discard() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            stop(new Failure(ErrorCode.CANCELLED, "The conversation with node %s is closed".formatted(peer)));
            if (root != null) {
                root.close();
            }
        }
        // gRPC tells of the stream's end only after its last message.
        askForMore();
    }

    private void stop(Failure failure) {
        end = failure;
        inbox.forEach(arrival -> arrival.frame().close());
        inbox.clear();
        inboxBytes = 0;
        notifyAll();
    }

    /** Takes in the frame's schema or batch, and gives its note. */
    private String load(Arrival arrival) {
        inboxBytes -= arrival.bytes();
        try (ReceivedFrame frame = arrival.frame()) {
            frame.check();
            if (frame.kind() == MessageHeader.Schema) {
                if (root != null) {
                    root.close();
                }
                root = VectorSchemaRoot.create(frame.schema(), allocator);
            } else if (frame.kind() == MessageHeader.RecordBatch) {
                try (ArrowRecordBatch batch = frame.batch()) {
                    new VectorLoader(batch()).load(batch);
                }
            }
            return frame.note();
        } catch (IOException | RuntimeException unreadable) {
            // No later message may be taken as if it followed the one before this.
            ForebayException failure = ForebayException.from(unreadable);
            stop(new Failure(failure.code(), failure.getMessage()));
            throw failure;
        }
    }

    private boolean await(BooleanSupplier condition, long maxWaitNanos) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (end != null) {
                throw new ForebayException(end.code(), end.message());
            }
            long left = maxWaitNanos - (System.nanoTime() - began);
            if (left <= 0) {
                return false;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException interrupted) {
                throw ForebayException.interrupted(interrupted);
            }
        }
        return true;
    }

    private static Frame withinLimit(Frame frame) {
        if (frame.size() > MAX_MESSAGE_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A message of %d bytes is over the limit of %d MiB between nodes"
                            .formatted(frame.size(), MAX_MESSAGE_BYTES >> 20));
        }
        return frame;
    }
}
