package dev.forebay.gateway.flight.sql;

import com.google.protobuf.ByteString;
import dev.forebay.ingest.ForeignRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** Binds one row of values to a prepared statement, and answers with the handle that holds them. */
final class Binding implements SqlPut {
    private Handle handle;
    private boolean bound;

    Binding(Handle handle) {
        this.handle = handle;
    }

    @Override
    public void begin(Schema schema, DictionaryProvider dictionaries) {
        checkWidth(handle.parameters(), schema);
    }

    static void checkWidth(int parameters, Schema schema) {
        if (schema.getFields().size() != parameters) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The statement needs a column for each of its parameters: it has %d, and was given %d"
                            .formatted(parameters, schema.getFields().size()));
        }
    }

    @Override
    public void add(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
        for (int row = 0; row < batch.getRowCount(); row++) {
            if (bound) {
                throw Commands.unsupported("More than one row of parameters, except for an update,");
            }
            handle = handle.with(ForeignRows.read(batch, dictionaries, row));
            bound = true;
        }
    }

    @Override
    public ByteString end() {
        return FlightSql.DoPutPreparedStatementResult.newBuilder()
                .setPreparedStatementHandle((bound ? handle : handle.with(List.of())).toBytes())
                .build()
                .toByteString();
    }

    @Override
    public void close() {}
}
