package dev.forebay.gateway.flight;

import dev.forebay.client.DirectWrite;
import dev.forebay.client.DirectWriter;
import dev.forebay.client.FolderAccess;
import dev.forebay.client.ForebayClient;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.util.List;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Plain lists as the batches and files of a direct write. */
final class DirectRows {
    private DirectRows() {}

    record Change(List<Object> values, boolean deleted) {}

    static List<StagedFile> write(ForebayClient client, DirectWrite write, FolderAccess access, List<Change> rows) {
        DirectWriter writer = client.directWrites().writer(write, access);
        try (VectorSchemaRoot batch = batch(client, write.table(), rows)) {
            writer.add(batch);
        }
        return writer.finish();
    }

    static VectorSchemaRoot batch(ForebayClient client, TableDefinition table, List<Change> rows) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), client.allocator());
        int width = table.columns().size();
        for (int row = 0; row < rows.size(); row++) {
            for (int i = 0; i < width; i++) {
                VectorValues.write(
                        batch.getVector(i),
                        table.columns().get(i).type(),
                        row,
                        rows.get(row).values().get(i));
            }
            ((BitVector) batch.getVector(width)).setSafe(row, rows.get(row).deleted() ? 1 : 0);
        }
        batch.setRowCount(rows.size());
        return batch;
    }
}
