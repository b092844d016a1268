package dev.forebay.gateway.flight.sql;

import com.google.protobuf.ByteString;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** What one DoPut of Flight SQL does with its batches, whose lengths and offsets have been checked. */
public interface SqlPut extends AutoCloseable {
    /** The client sent its schema. */
    void begin(Schema schema, DictionaryProvider dictionaries);

    void add(VectorSchemaRoot batch, DictionaryProvider dictionaries);

    /** Whether its first message is all of it. Its client then waits for the answer without ending its stream. */
    default boolean isWhole() {
        return false;
    }

    /** The client has no more to send. Gives the application metadata of the one answer. */
    ByteString end();

    @Override
    void close();
}
