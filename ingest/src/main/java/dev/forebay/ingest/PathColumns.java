package dev.forebay.ingest;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Adds to a file's batches the columns whose values are in its path. As in Hive, they win over the file's own. */
final class PathColumns implements AutoCloseable {
    private final TableDefinition table;
    private final Map<String, Optional<String>> values;
    private final BufferAllocator allocator;
    private final List<FieldVector> vectors = new ArrayList<>();

    PathColumns(TableDefinition table, Map<String, Optional<String>> values, BufferAllocator allocator) {
        this.table = table;
        this.values = values;
        this.allocator = allocator;
    }

    /** Some writers spell NULL so. Only in a column of text can it be a value. */
    static boolean marksNull(String text) {
        return text.isEmpty() || text.equalsIgnoreCase("null");
    }

    /** The result shares the vectors of {@code batch} and of this, until the next call. */
    VectorSchemaRoot addTo(VectorSchemaRoot batch) {
        if (values.isEmpty()) {
            return batch;
        }
        close();
        values.forEach((name, text) -> addVector(name, text, batch.getRowCount()));
        List<String> names = values.keySet().stream().map(Names::fold).toList();
        List<FieldVector> all = new ArrayList<>(batch.getFieldVectors());
        all.removeIf(vector -> names.contains(Names.fold(vector.getName())));
        all.addAll(vectors);
        return new VectorSchemaRoot(all.stream().map(FieldVector::getField).toList(), all, batch.getRowCount());
    }

    @Override
    public void close() {
        vectors.forEach(FieldVector::close);
        vectors.clear();
    }

    private void addVector(String name, Optional<String> text, int rows) {
        ColumnType type = table.findColumn(name).map(Column::type).orElse(ColumnType.Scalar.VARCHAR);
        FieldVector vector = ArrowSchemas.field(name, type).createVector(allocator);
        vectors.add(vector);
        TextBatches.expect(vector, Math.max(1, rows));
        vector.allocateNew();
        Optional<String> value = text.filter(given -> type == ColumnType.Scalar.VARCHAR || !marksNull(given));
        try {
            VectorValues.write(vector, type, 0, value.orElse(null));
        } catch (ForebayException misfit) {
            throw Refusals.at(table, "the path", name, misfit);
        }
        for (int row = 1; row < rows && value.isPresent(); row++) {
            vector.copyFromSafe(0, row, vector);
        }
        vector.setValueCount(rows);
    }
}
