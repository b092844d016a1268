package dev.forebay.sources.run;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.VectorValues;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** One table's rows in a {@link Delivery}. A row that the table refuses gives {@link Refused}, perhaps some rows later. */
public final class Feed {
    private static final int BATCH_ROWS = 16_384;
    private static final long BATCH_BYTES = 4 << 20;
    private static final int FIRST_CAPACITY = 256;

    private final Delivery delivery;
    private final BufferAllocator allocator;
    private TableDefinition table;
    private @Nullable VectorSchemaRoot batch;
    private int buffered;
    private long bufferedBytes;
    private int batches;
    private long rows;
    private long bytes;

    /** A table's refusal of its own rows, which need not concern the delivery's other tables. */
    public static final class Refused extends ForebayException {
        private static final long serialVersionUID = 1L;

        private final transient TableId table;

        Refused(TableId table, ForebayException cause) {
            super(cause.code(), cause.getMessage(), cause);
            this.table = table;
        }

        public TableId table() {
            return table;
        }
    }

    Feed(Delivery delivery, TableDefinition table, BufferAllocator allocator) {
        this.delivery = delivery;
        this.table = table;
        this.allocator = allocator;
    }

    /** @param values one for each of the table's columns; a delete needs only those of the key */
    public void add(@Nullable Object[] values, boolean deletes) {
        VectorSchemaRoot into = batch == null ? newBatch() : batch;
        List<Column> columns = table.columns();
        for (int i = 0; i < columns.size(); i++) {
            try {
                VectorValues.write(into.getVector(i), columns.get(i).type(), buffered, values[i]);
            } catch (ForebayException misfit) {
                String message = "Table %s, column '%s': %s"
                        .formatted(table.name(), columns.get(i).name(), misfit.getMessage());
                throw new Refused(table.id(), new ForebayException(misfit.code(), message, misfit));
            }
        }
        ((BitVector) into.getVector(columns.size())).setSafe(buffered++, deletes ? 1 : 0);
        long weight = RowValues.weightOf(values);
        bufferedBytes += weight;
        delivery.weigh(weight);
        if (buffered >= BATCH_ROWS || bufferedBytes >= BATCH_BYTES) {
            flush();
        }
    }

    /** @param whole in the layout of {@code ArrowSchemas.forWrite}. It stays the caller's. */
    public void add(VectorSchemaRoot whole) {
        flush();
        stage(whole);
    }

    public void flush() {
        VectorSchemaRoot full = batch;
        if (full != null) {
            try {
                full.setRowCount(buffered);
                stage(full);
            } finally {
                close();
            }
        }
    }

    void use(TableDefinition next) {
        if (next.schemaVersion() != table.schemaVersion()) {
            flush();
            table = next;
        }
    }

    int batches() {
        return batches;
    }

    long rows() {
        return rows;
    }

    long bytes() {
        return bytes + bufferedBytes;
    }

    /** Drops what is buffered. */
    void close() {
        if (batch != null) {
            batch.close();
            batch = null;
        }
        delivery.weigh(-bufferedBytes);
        buffered = 0;
        bufferedBytes = 0;
    }

    private void stage(VectorSchemaRoot whole) {
        if (whole.getRowCount() == 0) {
            return;
        }
        try {
            delivery.stage(table, whole, batches);
        } catch (ForebayException failure) {
            throw List.of(ErrorCode.INVALID_ROW, ErrorCode.UNSUPPORTED, ErrorCode.LIMIT_EXCEEDED)
                            .contains(failure.code())
                    ? new Refused(table.id(), failure)
                    : failure;
        }
        batches++;
        rows += whole.getRowCount();
        bytes += whole.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
    }

    private VectorSchemaRoot newBatch() {
        VectorSchemaRoot made = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), allocator);
        batch = made;
        made.getFieldVectors().forEach(vector -> vector.setInitialCapacity(FIRST_CAPACITY));
        made.allocateNew();
        return made;
    }
}
