package dev.forebay.gateway.kafka.produce;

import dev.forebay.ingest.JsonBatch;
import dev.forebay.ingest.JsonMessages;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Reads records as a typed table's rows. Of a record with a value only that counts, and of one without only its key. */
final class TypedRows {
    private TypedRows() {}

    /** The caller closes it. */
    static JsonBatch of(Catalog catalog, TableDefinition table, RecordCursor records, BufferAllocator allocator) {
        return JsonBatch.read(catalog, table, () -> valuesOf(records), target -> read(target, records, allocator));
    }

    private static List<byte[]> valuesOf(RecordCursor records) {
        List<byte[]> values = new ArrayList<>();
        for (records.rewind(); records.next(); ) {
            if (records.valueLength() >= 0) {
                values.add(Arrays.copyOfRange(
                        records.bytes(), records.valueStart(), records.valueStart() + records.valueLength()));
            }
        }
        return values;
    }

    private static VectorSchemaRoot read(TableDefinition table, RecordCursor records, BufferAllocator allocator) {
        records.rewind();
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
