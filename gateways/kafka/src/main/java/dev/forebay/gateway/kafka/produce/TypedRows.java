package dev.forebay.gateway.kafka.produce;

import dev.forebay.ingest.JsonMessages;
import dev.forebay.model.table.TableDefinition;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Reads records as a typed table's rows. Of a record with a value only that counts, and of one without only its key. */
final class TypedRows {
    private TypedRows() {}

    /** In the layout of a write. The caller closes it. */
    static VectorSchemaRoot of(TableDefinition table, RecordCursor records, BufferAllocator allocator) {
        JsonMessages rows = new JsonMessages(table, records.count(), allocator);
        try {
            while (records.next()) {
                if (records.valueLength() < 0) {
                    rows.addDelete(records.bytes(), records.keyStart(), records.keyLength());
                } else {
                    rows.addRow(records.bytes(), records.valueStart(), records.valueLength());
                }
            }
            return rows.finish();
        } catch (RuntimeException | Error failure) {
            rows.close();
            throw failure;
        }
    }
}
