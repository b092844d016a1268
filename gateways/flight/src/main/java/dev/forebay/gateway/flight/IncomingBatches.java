package dev.forebay.gateway.flight;

import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;

/** Takes the Arrow messages of one put from bytes that nobody has vouched for to batches that are safe to read. */
final class IncomingBatches implements AutoCloseable {
    private final DictionaryProvider.MapDictionaryProvider dictionaries =
            new DictionaryProvider.MapDictionaryProvider();
    private final VectorSchemaRoot foreign;

    private interface Decoding<T> {
        T run() throws IOException;
    }

    IncomingBatches(ReceivedFrame schema, BufferAllocator allocator) {
        foreign = decode(() -> {
            SchemaCheck.check(schema.header());
            Map<Long, Dictionary> declared = new HashMap<>();
            List<Field> fields = schema.schema().getFields().stream()
                    .map(field -> DictionaryUtility.toMemoryFormat(field, allocator, declared))
                    .toList();
            declared.values().forEach(dictionaries::put);
            return VectorSchemaRoot.create(new Schema(fields), allocator);
        });
    }

    void passSchema(BiConsumer<Schema, DictionaryProvider> action) {
        action.accept(foreign.getSchema(), dictionaries);
    }

    void addDictionary(ReceivedFrame frame) {
        try (ArrowDictionaryBatch batch = decode(frame::dictionary)) {
            Dictionary dictionary = dictionaries.lookup(batch.getDictionaryId());
            if (dictionary == null) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, "The schema has no dictionary " + batch.getDictionaryId());
            }
            if (batch.isDelta()) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED, "Dictionary deltas are not supported: send the whole dictionary again");
            }
            load(batch.getDictionary(), VectorSchemaRoot.of(dictionary.getVector()));
        }
    }

    /** Lends the frame's rows to {@code action}, and keeps none of them, so an idle put holds no memory. */
    void pass(ReceivedFrame frame, BiConsumer<VectorSchemaRoot, DictionaryProvider> action) {
        try (ArrowRecordBatch batch = decode(frame::batch)) {
            load(batch, foreign);
            action.accept(foreign, dictionaries);
        } finally {
            foreign.clear();
        }
    }

    @Override
    public void close() {

        foreign.close();
        dictionaries.close();
    }

    private static void load(ArrowRecordBatch batch, VectorSchemaRoot target) {
        decode(() -> {
            LayoutCheck.check(batch, target.getSchema().getFields());
            new VectorLoader(target).load(batch);
            return target;
        });
    }

    /** Arrow reports a malformed message with exceptions of many classes. */
    private static <T> T decode(Decoding<T> step) {
        try {
            return step.run();
        } catch (ForebayException | OutOfMemoryException explained) {
            throw explained;
        } catch (IOException | RuntimeException malformed) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "Malformed Arrow message: " + malformed, malformed);
        }
    }
}
