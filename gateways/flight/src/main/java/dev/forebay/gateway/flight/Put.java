package dev.forebay.gateway.flight;

import dev.forebay.client.wire.BatchSplitter;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Request;
import dev.forebay.client.wire.RequestJson;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.WideOptions;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.vector.VectorSchemaRoot;

/** What one DoPut does with its batches, which are in the layout of a write. */
sealed interface Put extends AutoCloseable {
    /** Half the limit of a batch, which leaves room however the table server counts. */
    long PART_BYTES = TableWrites.MAX_BATCH_BYTES / 2;

    static Put open(
            Flight.FlightDescriptor descriptor,
            Backend backend,
            Function<Request.Target, TableDefinition> tables,
            PutReplies replies,
            Pace pace) {
        if (descriptor.getType() == Flight.FlightDescriptor.DescriptorType.PATH) {
            TableDefinition table = tables.apply(Targets.ofPath(descriptor.getPathList()));
            return new Plain(table, backend.writes(), replies);
        }
        Request request = RequestJson.read(descriptor.getCmd().toByteArray());
        if (request instanceof Request.Write write) {
            return Sequenced.of(write, backend, tables, replies, pace);
        }
        if (request instanceof Request.Load load) {
            TableDefinition table = tables.apply(load.table());
            Optional<String> stream =
                    Optional.ofNullable(load.stream()).map(name -> WideOptions.share(table, name).stream());
            return new Atomic(table, stream, backend.writes().begin(table, load.idempotencyKey()), replies);
        }
        if (request instanceof Request.Stage stage) {
            return Sequenced.of(stage, backend, tables, replies, pace);
        }
        throw new ForebayException(
                ErrorCode.INVALID_ARGUMENT,
                "The command of a DoPut must be a write or a load, or stage a transaction's rows");
    }

    TableDefinition table();

    void add(VectorSchemaRoot batch);

    /** A write that names its stream could not hold such a column. */
    default boolean takesNewFields() {
        return table().options().addsUnknownFields();
    }

    /** The client sent the commit message. */
    default void commit() {
        throw new ForebayException(
                ErrorCode.INVALID_ARGUMENT, "Only a load is committed: this put stores each batch as it comes");
    }

    /** The client has no more to send. */
    void end();

    @Override
    default void close() {}

    private static String rowCount(long rows) {
        return "{\"rows\":" + rows + "}";
    }

    /** A put by path. It answers only at the end, since a stock client reads no answer before that. */
    final class Plain implements Put {
        private final TableDefinition table;
        private final TableWrites writes;
        private final PutReplies replies;
        private final UUID writer = UUID.randomUUID();
        private long sequence;
        private long rows;

        Plain(TableDefinition table, TableWrites writes, PutReplies replies) {
            this.table = table;
            this.writes = writes;
            this.replies = replies;
        }

        @Override
        public TableDefinition table() {
            return table;
        }

        @Override
        public void add(VectorSchemaRoot batch) {
            rows += batch.getRowCount();
            BatchSplitter.split(
                    batch, PART_BYTES, part -> replies.add(writes.write(table, part, writer, sequence++), ""));
        }

        @Override
        public void end() {
            replies.add(rowCount(rows));
        }
    }

    /** Of a streaming writer or a transaction: each batch takes the next sequence number, and is acknowledged with it. */
    final class Sequenced implements Put {
        private final TableDefinition table;
        private final Store store;
        private final PutReplies replies;
        private final Pace pace;
        private long next;

        private interface Store {
            CompletableFuture<Void> store(VectorSchemaRoot batch, long sequence);
        }

        private Sequenced(TableDefinition table, long first, PutReplies replies, Pace pace, Store store) {
            this.pace = pace;
            pace.markResumable();
            this.table = table;
            this.store = store;
            this.replies = replies;
            next = first;
        }

        static Put of(
                Request.Write request,
                Backend backend,
                Function<Request.Target, TableDefinition> tables,
                PutReplies replies,
                Pace pace) {
            TableDefinition table = tables.apply(request.table());
            TableWrites writes = backend.writes();
            return new Sequenced(
                    table,
                    request.sequence(),
                    replies,
                    pace,
                    (batch, sequence) -> writes.write(
                            table, batch, request.writer(), request.atLeastOnce() ? TableWrites.UNNUMBERED : sequence));
        }

        static Put of(
                Request.Stage request,
                Backend backend,
                Function<Request.Target, TableDefinition> tables,
                PutReplies replies,
                Pace pace) {
            TableDefinition table = tables.apply(request.table());
            return new Sequenced(table, request.sequence(), replies, pace, (batch, sequence) -> {
                backend.transactions().write(request.transaction(), table, batch, Math.toIntExact(sequence));
                return CompletableFuture.completedFuture(null);
            });
        }

        @Override
        public TableDefinition table() {
            return table;
        }

        @Override
        public void add(VectorSchemaRoot batch) {
            long sequence = next++;
            long waited = pace.lastWaitMillis();
            String throttled = waited == 0 ? "" : ",\"" + FlightMethods.THROTTLED_MILLIS + "\":" + waited;
            replies.add(store.store(batch, sequence), "{\"sequence\":" + sequence + throttled + "}");
        }

        @Override
        public void end() {}
    }

    /** A load. A stream also ends when its sender gives up half way, so its end commits nothing. */
    final class Atomic implements Put {
        private final TableDefinition table;
        private final Optional<String> stream;
        private final AtomicWrite write;
        private final PutReplies replies;
        private long rows;

        Atomic(TableDefinition table, Optional<String> stream, AtomicWrite write, PutReplies replies) {
            this.table = table;
            this.stream = stream;
            this.write = write;
            this.replies = replies;
        }

        @Override
        public TableDefinition table() {
            return table;
        }

        @Override
        public void add(VectorSchemaRoot batch) {
            stream.ifPresent(name -> OmittedColumns.checkOnly(table, name, batch, rows));
            rows += batch.getRowCount();
            BatchSplitter.split(batch, PART_BYTES, write::add);
        }

        @Override
        public boolean takesNewFields() {
            return stream.isEmpty() && table.options().addsUnknownFields();
        }

        @Override
        public void commit() {
            replies.add(rowCount(write.commit()));
        }

        @Override
        public void end() {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The load into table %s ended without the message '%s', so nothing was stored"
                            .formatted(table.name(), FlightMethods.COMMIT));
        }

        @Override
        public void close() {
            write.close();
        }
    }
}
