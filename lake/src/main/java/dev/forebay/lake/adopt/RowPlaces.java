package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Where Forebay would put each row of a batch that starts with {@code columns}. */
final class RowPlaces {
    private final TableDefinition table;
    private final List<Column> columns;
    private final PartitionPaths paths;
    private final @Nullable RecordKeys keys;
    private @Nullable Partition last;

    record Partition(String path, List<@Nullable Object> values) {}

    RowPlaces(TableDefinition table, List<Column> columns) {
        this.table = table;
        this.columns = columns;
        paths = new PartitionPaths(table);
        keys = table.isKeyed() ? new RecordKeys(table) : null;
    }

    Partition partition(VectorSchemaRoot batch, int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Column column : table.partitionColumns()) {
            values.add(VectorValues.read(batch.getVector(columns.indexOf(column)), column.type(), row));
        }
        if (last == null || !last.values().equals(values)) {
            last = new Partition(paths.of(values), values);
        }
        return last;
    }

    /** The bucket hash of each row; all 0 on a table with no key. */
    int[] hashes(VectorSchemaRoot batch) {
        int[] hashes = new int[batch.getRowCount()];
        if (keys != null) {
            ColumnView[] key = keyOf(batch);
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = keys.hash(key, row);
            }
        }
        return hashes;
    }

    void spellKeys(VectorSchemaRoot batch, VarCharVector into) {
        requireNonNull(keys).spell(keyOf(batch), batch.getRowCount(), into);
    }

    private ColumnView[] keyOf(VectorSchemaRoot batch) {
        return ColumnView.of(table.recordKeyColumns().stream()
                .map(column -> batch.getVector(columns.indexOf(column)))
                .toList());
    }
}
