package dev.forebay.gateway.flight;

import dev.forebay.gateway.flight.sql.Commands;
import dev.forebay.gateway.flight.sql.SqlPut;
import dev.forebay.gateway.flight.sql.SqlService;
import dev.forebay.ingest.Conformer;
import dev.forebay.ingest.NewColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import java.util.function.Function;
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
        Function<Put, OfTable> intake =
                put -> new OfTable(put, Conformer.forProvenBuffers(put.table(), allocator), pace);
        OfTable first = intake.apply(
                Put.open(descriptor, backend, target -> Targets.resolve(backend.catalog(), target), replies, pace));
        return first.put().takesNewFields()
                ? new WithNewFields(
                        first,
                        backend.catalog(),
                        grown -> intake.apply(Put.open(descriptor, backend, target -> grown, replies, pace)))
                : first;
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

    /** Adds the columns that the put's schema has and its table lacks, and then opens it again for them. */
    final class WithNewFields implements Intake {
        private final Catalog catalog;
        private final Function<TableDefinition, OfTable> reopen;
        private OfTable open;

        WithNewFields(OfTable first, Catalog catalog, Function<TableDefinition, OfTable> reopen) {
            this.catalog = catalog;
            this.reopen = reopen;
            open = first;
        }

        @Override
        public void begin(Schema schema, DictionaryProvider dictionaries) {
            TableDefinition table = open.put().table();
            TableDefinition grown = NewColumns.add(catalog, table, NewColumns.ofArrow(table, schema, dictionaries));
            OfTable next = reopen.apply(NewColumns.toRead(table, grown));
            open.close();
            open = next;
        }

        @Override
        public void add(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
            open.add(batch, dictionaries);
        }

        @Override
        public void commit() {
            open.commit();
        }

        @Override
        public void end() {
            open.end();
        }

        @Override
        public void close() {
            open.close();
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
