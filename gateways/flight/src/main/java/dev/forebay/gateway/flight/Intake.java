package dev.forebay.gateway.flight;

import dev.forebay.gateway.flight.sql.Commands;
import dev.forebay.gateway.flight.sql.SqlPut;
import dev.forebay.gateway.flight.sql.SqlService;
import dev.forebay.ingest.Conformer;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** Where the checked batches of one DoPut go, still in their sender's layout. */
sealed interface Intake extends AutoCloseable {
    static Intake open(
            Flight.FlightDescriptor descriptor,
            Backend backend,
            BufferAllocator allocator,
            PutReplies replies,
            Pace pace) {
        if (Commands.isFlightSql(descriptor.getCmd())) {
            return new OfSql(new SqlService(backend, allocator).put(descriptor.getCmd(), pace::admit), replies);
        }
        Put put = Put.open(descriptor, backend, replies, pace);
        return new OfTable(put, Conformer.forProvenBuffers(put.table(), allocator), pace);
    }

    default void begin(Schema schema, DictionaryProvider dictionaries) {}

    void add(VectorSchemaRoot batch, DictionaryProvider dictionaries);

    /** See {@link SqlPut#isWhole}. */
    default boolean isWhole() {
        return false;
    }

    void commit();

    void end();

    @Override
    void close();

    record OfTable(Put put, Conformer conformer, Pace pace) implements Intake {
        @Override
        public void add(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
            VectorSchemaRoot conformed = conformer.conform(batch, dictionaries);
            pace.admit(put.table(), conformed);
            put.add(conformed);
            conformed.clear();
        }

        @Override
        public void commit() {
            put.commit();
        }

        @Override
        public void end() {
            put.end();
        }

        @Override
        public void close() {
            conformer.close();
            put.close();
        }
    }

    record OfSql(SqlPut put, PutReplies replies) implements Intake {
        @Override
        public void begin(Schema schema, DictionaryProvider dictionaries) {
            put.begin(schema, dictionaries);
        }

        @Override
        public void add(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
            put.add(batch, dictionaries);
        }

        @Override
        public boolean isWhole() {
            return put.isWhole();
        }

        @Override
        public void commit() {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "A put of Flight SQL takes no application metadata");
        }

        @Override
        public void end() {
            replies.add(put.end());
        }

        @Override
        public void close() {
            put.close();
        }
    }
}
