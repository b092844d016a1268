package dev.forebay.tableserver.index;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.RowPacker;
import dev.forebay.model.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The rows of some keys' states, with the table's visible columns, which are its first. */
public final class FoundRows implements BatchStream {
    private static final int BATCH_BYTES = 4 << 20;

    private final List<KeyState> states;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot root;
    private final RowPacker packer;
    private final int width;
    private int next;

    /** @param withPlaces whether a last column tells the place of each row's key */
    public FoundRows(KeyedShape shape, List<KeyState> states, boolean withPlaces, BufferAllocator allocator) {
        this.states = states;
        this.allocator = allocator;
        List<Field> fields = new ArrayList<>(shape.visibleFields());
        width = fields.size();
        if (withPlaces) {
            fields.add(ArrowSchemas.field("_place", ColumnType.Scalar.INTEGER));
        }
        root = VectorSchemaRoot.create(new Schema(fields), allocator);
        packer = new RowPacker(shape.layouts().subList(0, width));
    }

    @Override
    public VectorSchemaRoot batch() {
        return root;
    }

    @Override
    public boolean next() {
        int first = next;
        for (; next < states.size() && packer.bytes() < BATCH_BYTES; next++) {
            Cells row = states.get(next).row();
            if (row != null) {
                packer.add(row);
            }
        }
        int rows = packer.rows();
        if (rows == 0) {
            return false;
        }
        packer.packInto(root.getFieldVectors().subList(0, width), allocator);
        if (root.getFieldVectors().size() > width) {
            IntVector places = (IntVector) root.getVector(width);
            places.allocateNew(rows);
            for (int key = first, row = 0; key < next; key++) {
                if (states.get(key).row() != null) {
                    places.set(row++, key);
                }
            }
        }
        root.setRowCount(rows);
        return true;
    }

    @Override
    public void close() {
        root.close();
    }
}
