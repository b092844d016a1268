package dev.forebay.client;

import dev.forebay.client.wire.Frame;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Puts what a user gives into the layout of a write, and refuses what the table's definition alone shows to be wrong. */
final class WriteLayout {
    private final TableDefinition table;
    private final Schema schema;
    private final int[] required;
    private final int[] key;
    private final PartialWrites partial;
    private final NewFields newFields;
    private final @Nullable String stream;
    /** The table as it was before new fields added columns. Values in order are for these columns. */
    private final TableDefinition opened;
    /** The places of those that are not generated. */
    private final int[] givenPlaces;

    WriteLayout(TableDefinition table) {
        this(table, null);
    }

    /** @param stream of a wide table, whose columns alone the writes may hold */
    WriteLayout(TableDefinition table, @Nullable String stream) {
        this(table, stream, table);
    }

    private WriteLayout(TableDefinition table, @Nullable String stream, TableDefinition opened) {
        this.table = table;
        this.stream = stream;
        this.opened = opened;
        givenPlaces = opened.indexesOf(GeneratedColumns.given(opened));
        newFields = new NewFields(table, stream);
        partial = new PartialWrites(table, stream, newFields::isNew);
        schema = ArrowSchemas.forWrite(table);
        required = table.indexesOf(GeneratedColumns.given(table).stream()
                .filter(column -> !column.nullable())
                .toList());
        key = table.indexesOf(table.primaryKey());
    }

    TableDefinition table() {
        return table;
    }

    NewFields newFields() {
        return newFields;
    }

    WriteLayout ofStream(@Nullable String other) {
        return new WriteLayout(table, other, opened);
    }

    WriteLayout grownTo(TableDefinition grown) {
        if (Collections.indexOfSubList(grown.columns(), table.columns()) != 0) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Table %s has had a column dropped, renamed or widened; new fields need a new writer"
                            .formatted(table.name()));
        }
        return new WriteLayout(grown, stream, opened);
    }

    /** A value for each of the table's columns. */
    @Nullable
    Object[] wholeRow(@Nullable Object[] values) {
        @Nullable Object[] row;
        if (values.length == opened.columns().size()) {
            row = values.length == table.columns().size()
                    ? values
                    : Arrays.copyOf(values, table.columns().size());
        } else if (values.length == givenPlaces.length) {
            row = new Object[table.columns().size()];
            for (int nth = 0; nth < values.length; nth++) {
                row[givenPlaces[nth]] = values[nth];
            }
        } else {
            throw miscount("columns", GeneratedColumns.inRowOf(opened, values.length), values.length);
        }
        partial.checkWholeRow(false);
        checkRequired(row);
        return row;
    }

    @Nullable
    Object[] namedRow(Map<String, ? extends @Nullable Object> values) {
        partial.checkWholeRow(false);
        @Nullable Object[] row = partial.place(values, new BitSet());
        checkRequired(row);
        return row;
    }

    PartialWrites.Marked partialRow(Map<String, ? extends @Nullable Object> values) {
        PartialWrites.Marked row = partial.row(values);
        checkRequired(row.values());
        return row;
    }

    private void checkRequired(@Nullable Object[] values) {
        for (int index : required) {
            if (values[index] == null) {
                throw nullIn(index, "");
            }
        }
    }

    /** The row of a delete: NULL but for its key and ordering value. */
    @Nullable
    Object[] deleteRow(Object[] keyValues, @Nullable Object ordering) {
        checkKeyed();
        partial.checkWholeRow(true);
        if (keyValues.length != key.length) {
            throw miscount("key columns", table.primaryKey(), keyValues.length);
        }
        @Nullable Object[] values = new Object[table.columns().size()];
        if (ordering != null) {
            Column column = table.orderingColumn()
                    .orElseThrow(() -> invalid("Table %s has no ordering column".formatted(table.name())));
            values[table.indexOf(column)] = ordering;
        }
        for (int i = 0; i < key.length; i++) {
            if (keyValues[i] == null) {
                throw nullIn(key[i], "");
            }
            values[key[i]] = keyValues[i];
        }
        return values;
    }

    /** Copies a batch that has the table's columns, or some of a wide table's, with or without the delete flag after them. */
    Frame encode(VectorSchemaRoot batch, BufferAllocator allocator) {
        return checked(batch, allocator, flagged -> {
            Frame frame = Frame.batch(flagged, "");
            checkSize("batch", frame.size());
            return frame.detach();
        });
    }

    /** Shows {@code use} such a batch with the delete flag, for the time of its call. */
    <T> T checked(VectorSchemaRoot batch, BufferAllocator allocator, Function<VectorSchemaRoot, T> use) {
        int rows = batch.getRowCount();
        @Nullable FieldVector[] given = arrange(batch);
        List<FieldVector> vectors = new ArrayList<>();
        List<FieldVector> added = new ArrayList<>();
        try {
            for (int place = 0; place < schema.getFields().size(); place++) {
                FieldVector vector = place < given.length ? given[place] : null;
                if (vector == null) {
                    vector = schema.getFields().get(place).createVector(allocator);
                    added.add(vector);
                    fill(vector, place, given, rows);
                }
                vectors.add(vector);
            }
            checkValues(vectors, rows);
            VectorSchemaRoot whole = new VectorSchemaRoot(schema, vectors, rows);
            partial.checkBatch(whole);
            return use.apply(whole);
        } finally {
            added.forEach(FieldVector::close);
        }
    }

    /** Columns match by name if a batch may have fewer or more than its table, unless it is in the layout of a write. */
    private @Nullable FieldVector[] arrange(VectorSchemaRoot batch) {
        List<Field> fields = batch.getSchema().getFields();
        boolean mayDiffer = table.options().addsUnknownFields()
                || givenPlaces.length < opened.columns().size();
        if (mayDiffer
                ? fields.equals(schema.getFields())
                : !table.isWide() || fields.size() == schema.getFields().size()) {
            checkFields(fields);
            return batch.getFieldVectors().toArray(FieldVector[]::new);
        }
        @Nullable FieldVector[] arranged = partial.arrange(batch);
        for (int place = 0; place < arranged.length; place++) {
            FieldVector vector = arranged[place];
            Field wanted = schema.getFields().get(place);
            if (vector != null && !sameLayout(vector.getField(), wanted)) {
                throw invalid("A column of a batch for table %s must be %s, not %s"
                        .formatted(table.name(), wanted, vector.getField()));
            }
        }
        return arranged;
    }

    /** Makes a column that the batch leaves out NULL, its delete flag false, and its mark tell what it holds. */
    private void fill(FieldVector vector, int place, @Nullable FieldVector[] given, int rows) {
        vector.setInitialCapacity(Math.max(1, rows));
        vector.allocateNew();
        if (place == table.columns().size()) {
            vector.getValidityBuffer().setOne(0L, BitVectorHelper.getValidityBufferSize(rows));
        } else if (place > table.columns().size() && table.isWide()) {
            byte[] mark = OmittedColumns.markOf(table, column -> given[column] != null);
            for (int row = 0; row < rows; row++) {
                ((VarBinaryVector) vector).setSafe(row, mark);
            }
        }
        vector.setValueCount(rows);
    }

    void checkSize(String what, long bytes) {
        if (bytes > TableWrites.MAX_BATCH_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A %s of %d bytes for table %s is over the limit of %d MiB"
                            .formatted(what, bytes, table.name(), TableWrites.MAX_BATCH_BYTES >> 20));
        }
    }

    private void checkFields(List<Field> fields) {
        List<Field> wanted = schema.getFields();
        if (fields.equals(wanted) || fields.equals(wanted.subList(0, wanted.size() - 1))) {
            return;
        }
        if (fields.size() > wanted.size() || fields.size() < table.columns().size()) {
            throw miscount("columns", table.columns(), fields.size());
        }
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (!Names.fold(field.getName()).equals(Names.fold(wanted.get(i).getName()))
                    || !sameLayout(field, wanted.get(i))) {
                throw invalid("Column %d of a batch for table %s must be %s, not %s"
                        .formatted(i + 1, table.name(), wanted.get(i), field));
            }
        }
    }

    private static boolean sameLayout(Field given, Field wanted) {
        List<Field> children = wanted.getChildren();
        return given.getDictionary() == null
                && given.getType().equals(wanted.getType())
                && given.getChildren().size() == children.size()
                && (!(wanted.getType() instanceof ArrowType.Struct) || sameMemberNames(given, wanted))
                && IntStream.range(0, children.size())
                        .allMatch(i -> sameLayout(given.getChildren().get(i), children.get(i)));
    }

    private static boolean sameMemberNames(Field given, Field wanted) {
        return IntStream.range(0, wanted.getChildren().size())
                .allMatch(i -> Names.fold(given.getChildren().get(i).getName())
                        .equals(Names.fold(wanted.getChildren().get(i).getName())));
    }

    private void checkValues(List<FieldVector> vectors, int rows) {
        for (FieldVector vector : vectors) {
            if (vector.getValueCount() != rows) {
                throw invalid("Column '%s' has %d values in a batch of %d rows"
                        .formatted(vector.getName(), vector.getValueCount(), rows));
            }
        }
        BitVector deletes = (BitVector) vectors.get(table.columns().size());
        if (deletes.getNullCount() > 0) {
            throw invalid("The delete flag '%s' cannot be NULL".formatted(deletes.getName()));
        }
        for (int index : required) {
            FieldVector vector = vectors.get(index);
            if (vector.getNullCount() > 0) {
                boolean inKey = table.primaryKey().contains(table.columns().get(index));
                for (int row = 0; row < rows; row++) {
                    if (vector.isNull(row) && (inKey || deletes.get(row) == 0)) {
                        throw nullIn(index, " (row %d of the batch)".formatted(row + 1));
                    }
                }
            }
        }
    }

    private void checkKeyed() {
        if (!table.isKeyed()) {
            throw invalid("Table %s has no primary key to delete by".formatted(table.name()));
        }
    }

    private ForebayException miscount(String what, List<Column> columns, int given) {
        return invalid("Table %s has %d %s %s, but %d were given"
                .formatted(
                        table.name(),
                        columns.size(),
                        what,
                        columns.stream().map(Column::name).toList(),
                        given));
    }

    private ForebayException nullIn(int column, String where) {
        return invalid("Table %s, column '%s' cannot be NULL%s"
                .formatted(table.name(), table.columns().get(column).name(), where));
    }

    private static ForebayException invalid(String message) {
        return new ForebayException(ErrorCode.INVALID_ROW, message);
    }
}
