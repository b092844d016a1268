package dev.forebay.gateway.flight.sql;

import com.google.protobuf.ByteString;
import dev.forebay.ingest.ForeignRows;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Statements;
import dev.forebay.model.value.TypedValue;
import java.util.List;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** Runs a statement once, or once for each row of parameters as it arrives. Each run is atomic by itself. */
final class Update implements SqlPut {
    private final Statements statements;
    private final Handle handle;
    private final Cancellation cancellation;
    private final boolean prepared;
    private long runs;
    private long changedRows;

    Update(Statements statements, Handle handle, boolean prepared, Cancellation cancellation) {
        this.prepared = prepared;
        this.statements = statements;
        this.handle = handle;
        this.cancellation = cancellation;
    }

    /** The JDBC driver runs a statement a second time if it is told that the count is unknown, so it never is. */
    static ByteString answer(long changedRows) {
        return FlightSql.DoPutUpdateResult.newBuilder()
                .setRecordCount(changedRows)
                .build()
                .toByteString();
    }

    @Override
    public void begin(Schema schema, DictionaryProvider dictionaries) {
        Binding.checkWidth(handle.parameters(), schema);
    }

    @Override
    public void add(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
        for (int row = 0; row < batch.getRowCount() && handle.parameters() > 0; row++) {
            try {
                run(ForeignRows.read(batch, dictionaries, row));
            } catch (ForebayException failure) {
                throw runs == 0
                        ? failure
                        : new ForebayException(
                                failure.code(),
                                "Row %d of the parameters failed, and the rows before it have been run: %s"
                                        .formatted(runs + 1, failure.getMessage()),
                                failure);
            }
        }
    }

    @Override
    public boolean isWhole() {
        return !prepared;
    }

    @Override
    public ByteString end() {
        if (handle.parameters() == 0) {
            run(List.of());
        }
        return answer(changedRows);
    }

    @Override
    public void close() {}

    private void run(List<TypedValue> values) {
        try (BatchStream result = statements.execute(handle.sql(), values, cancellation)) {
            while (result.next()) {
                // Nobody wants the rows, but a later one may fail.
            }
            changedRows += Long.parseLong(
                    result.batch().getSchema().getCustomMetadata().getOrDefault(Statements.CHANGED_ROWS_KEY, "0"));
        }
        runs++;
    }
}
