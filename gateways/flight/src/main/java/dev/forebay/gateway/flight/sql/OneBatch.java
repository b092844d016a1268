package dev.forebay.gateway.flight.sql;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** A small result that is made whole before it is sent. */
final class OneBatch implements BatchStream {
    private final VectorSchemaRoot batch;
    private boolean given;

    OneBatch(Schema schema, BufferAllocator allocator, Consumer<VectorSchemaRoot> fill) {
        batch = VectorSchemaRoot.create(schema, allocator);
        try {
            batch.allocateNew();
            fill.accept(batch);
        } catch (RuntimeException | Error failure) {
            batch.close();
            throw failure;
        }
    }

    static OneBatch of(Schema schema, List<? extends List<?>> rows, BufferAllocator allocator) {
        return new OneBatch(schema, allocator, batch -> {
            for (int column = 0; column < schema.getFields().size() && !rows.isEmpty(); column++) {
                ColumnType type =
                        ArrowSchemas.typeOf(schema.getFields().get(column)).orElseThrow();
                for (int row = 0; row < rows.size(); row++) {
                    VectorValues.write(
                            batch.getVector(column), type, row, rows.get(row).get(column));
                }
            }
            batch.setRowCount(rows.size());
        });
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        boolean first = !given;
        given = true;
        return first && batch.getRowCount() > 0;
    }

    @Override
    public void close() {
        batch.close();
    }
}
