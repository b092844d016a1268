package dev.forebay.gateway.flight.sql;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.forebay.client.wire.BatchSplitter;
import dev.forebay.ingest.Conformer;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Stores all the batches of a put as one atomic write, column by column and past the SQL engine. */
final class Load implements SqlPut {
    private final TableWrites writes;
    private final BiConsumer<TableDefinition, VectorSchemaRoot> pace;
    private final BufferAllocator allocator;
    private final BiFunction<Schema, DictionaryProvider, Target> targeting;
    private @Nullable Open open;

    /** @param schema the put's, with the names of the columns that its fields fill */
    record Target(TableDefinition table, Schema schema) {}

    private record Open(TableDefinition table, Schema schema, Conformer conformer, AtomicWrite write) {}

    Load(
            TableWrites writes,
            BiConsumer<TableDefinition, VectorSchemaRoot> pace,
            BufferAllocator allocator,
            BiFunction<Schema, DictionaryProvider, Target> targeting) {
        this.writes = writes;
        this.pace = pace;
        this.allocator = allocator;
        this.targeting = targeting;
    }

    @Override
    public void begin(Schema schema, DictionaryProvider dictionaries) {
        Target target = targeting.apply(schema, dictionaries);
        AtomicWrite write = writes.begin(target.table(), null);
        open = new Open(target.table(), target.schema(), Conformer.forProvenBuffers(target.table(), allocator), write);
    }

    @Override
    public void add(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
        Open load = requireNonNull(open);
        VectorSchemaRoot conformed = load.conformer()
                .conform(
                        new VectorSchemaRoot(load.schema(), batch.getFieldVectors(), batch.getRowCount()),
                        dictionaries);
        pace.accept(load.table(), conformed);
        BatchSplitter.split(conformed, TableWrites.MAX_BATCH_BYTES / 2, load.write()::add);
        conformed.clear();
    }

    @Override
    public ByteString end() {
        if (open == null) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "The put ended before it sent a schema");
        }
        return Update.answer(open.write().commit());
    }

    @Override
    public void close() {
        if (open != null) {
            open.conformer().close();
            open.write().close();
        }
    }
}
