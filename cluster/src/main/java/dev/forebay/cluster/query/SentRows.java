package dev.forebay.cluster.query;

import dev.forebay.client.wire.BatchSplitter;
import dev.forebay.cluster.peer.Conversation;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.duckdb.Batches;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** A stream of rows that another node sends over a conversation. */
final class SentRows implements BatchStream {
    private static final long BATCH_BYTES = 8 << 20;
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

    private final Conversation conversation;
    private final Runnable check;
    private final UnaryOperator<ForebayException> meaning;
    private final VectorSchemaRoot batch;
    private boolean finished;

    /** The first has the schema, and each later one but the last comes with a batch. */
    record Step(Optional<byte[]> schema, boolean last) {}

    private SentRows(
            Conversation conversation,
            Object request,
            Runnable check,
            UnaryOperator<ForebayException> meaning,
            BufferAllocator allocator) {
        this.conversation = conversation;
        this.check = check;
        this.meaning = meaning;
        try {
            conversation.send(request);
        } catch (ForebayException failure) {
            throw meaning.apply(failure);
        }
        Step first = receive();
        finished = first.last();
        batch = VectorSchemaRoot.create(
                Schema.deserializeMessage(ByteBuffer.wrap(first.schema().orElseThrow())), allocator);
    }

    /**
     * Sends a request, and waits for the columns of its answer. Takes over the conversation.
     *
     * @param check is called while waiting, and may end the wait by throwing
     * @param meaning gives the error to throw for one of the conversation
     */
    static BatchStream ask(
            Conversation conversation,
            Object request,
            Runnable check,
            UnaryOperator<ForebayException> meaning,
            BufferAllocator allocator) {
        try {
            return new SentRows(conversation, request, check, meaning, allocator);
        } catch (RuntimeException | Error failure) {
            conversation.close();
            throw failure;
        }
    }

    static void send(BatchStream rows, Conversation conversation) {
        Schema schema = rows.batch().getSchema();
        // A statement with no result is done by now, and one message leaves no later one to be lost.
        boolean empty = schema.getFields().isEmpty();
        conversation.send(new Step(Optional.of(schema.serializeAsMessage()), empty));
        if (!empty) {
            while (rows.next()) {
                BatchSplitter.split(
                        rows.batch(), BATCH_BYTES, part -> conversation.send(new Step(Optional.empty(), false), part));
            }
            conversation.send(new Step(Optional.empty(), true));
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        batch.clear();
        finished = finished || receive().last();
        if (!finished) {
            Batches.share(conversation.batch(), batch);
        }
        return !finished;
    }

    @Override
    public void close() {
        try (conversation) {
            batch.close();
        }
    }

    private Step receive() {
        Optional<Step> step = Optional.empty();
        while (step.isEmpty()) {
            check.run();
            try {
                step = conversation.receive(Step.class, CHECK_INTERVAL);
            } catch (ForebayException failure) {
                throw meaning.apply(failure);
            }
        }
        return step.get();
    }
}
