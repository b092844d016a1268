package dev.forebay.model.batch;

import dev.forebay.model.table.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Reads the batches of a look-up of many keys, whose last column is the place of each row's key. */
public final class PlacedRows {
    private final VectorSchemaRoot rows;
    private final IntVector places;
    private final VectorSchemaRoot batch;
    private @Nullable JsonRows values;
    private @Nullable List<String> names;
    private @Nullable Map<String, Integer> columns;

    /** It reads whatever the root holds at each call, so one instance serves a whole stream. */
    public PlacedRows(VectorSchemaRoot batch) {
        this.batch = batch;
        int width = batch.getFieldVectors().size() - 1;
        places = (IntVector) batch.getVector(width);
        rows = new VectorSchemaRoot(
                batch.getSchema().getFields().subList(0, width),
                batch.getFieldVectors().subList(0, width),
                0);
    }

    public int placeOf(int row) {
        return places.get(row);
    }

    /** The batch without its last column. It is the same root on every call, and is not to be closed. */
    public VectorSchemaRoot rows() {
        rows.setRowCount(batch.getRowCount());
        return rows;
    }

    public JsonRows values() {
        values = values != null ? values : new JsonRows(rows);
        return values;
    }

    public List<String> names() {
        names = names != null
                ? names
                : rows.getSchema().getFields().stream().map(Field::getName).toList();
        return names;
    }

    /** -1 if no column has the name. */
    public int columnOf(String name) {
        if (columns == null) {
            columns = new HashMap<>();
            for (String known : names()) {
                columns.put(Names.fold(known), columns.size());
            }
        }
        return columns.getOrDefault(Names.fold(name), -1);
    }

    public boolean isNull(int column, int row) {
        return rows.getVector(column).isNull(row);
    }
}
