package dev.forebay.ingest;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.batch.ValueChecks;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Turns anyone's Arrow batches into the layout of {@link ArrowSchemas#forWrite}, or refuses them.
 *
 * <p>Columns match by name, in any order; those left out are NULL, or in a wide table not written. {@code _op} may be text or the delete flag. A column
 * that already has its table's type is checked and shared, not copied, so the source's allocator must have the same
 * root as this one's. Other columns are converted as {@link Values#coerce} converts.
 */
public final class Conformer implements AutoCloseable {
    private static final DictionaryProvider NO_DICTIONARIES = new DictionaryProvider.MapDictionaryProvider();

    private final TableDefinition table;
    private final boolean checksAll;
    private final FieldMatcher matcher;
    private final BufferAllocator memory;
    private final VectorSchemaRoot root;
    private @Nullable Schema matchedSchema;
    private int[] slots = new int[0];
    private int givenMarks = -1;
    private long rowsBefore;
    private BadRows badRows = BadRows.refused();

    public Conformer(TableDefinition table, BufferAllocator allocator) {
        this(table, true, allocator);
    }

    /**
     * For batches whose lengths and offsets are proven already, and that go straight to the table server. That checks every
     * value, so a shared column is only looked at if a conversion could mend it.
     */
    public static Conformer forProvenBuffers(TableDefinition table, BufferAllocator allocator) {
        return new Conformer(table, false, allocator);
    }

    private Conformer(TableDefinition table, boolean checksAll, BufferAllocator allocator) {
        this.table = table;
        this.checksAll = checksAll;
        matcher = new FieldMatcher(table);
        memory = BatchMemory.under(allocator);
        root = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), memory);
    }

    /** For a batch with no dictionaries. */
    public VectorSchemaRoot conform(VectorSchemaRoot source) {
        return conform(source, NO_DICTIONARIES);
    }

    /**
     * Gives the same root on every call, which this owns, and which is good until the next call or a change to the
     * source. The source stays the caller's. Errors count rows from 1, across calls.
     */
    public VectorSchemaRoot conform(VectorSchemaRoot source, DictionaryProvider dictionaries) {
        match(source.getSchema(), dictionaries);
        try {
            fill(source, dictionaries);
        } catch (OutOfMemoryException tooLarge) {
            throw BatchMemory.exceeded(tooLarge);
        }
        rowsBefore += source.getRowCount();
        return root;
    }

    private void fill(VectorSchemaRoot source, DictionaryProvider dictionaries) {
        int rows = source.getRowCount();
        root.clear();
        BitSet filled = new BitSet();
        for (int i = 0; i < slots.length && rows > 0; i++) {
            if (slots[i] != FieldMatcher.IGNORED) {
                if (checksAll) {
                    BufferChecks.check(source.getVector(i), rows, dictionaries);
                }
                fillColumn(source.getVector(i), slots[i], rows, dictionaries);
                filled.set(slots[i]);
            }
        }
        for (int slot = filled.nextClearBit(0); slot <= matcher.opSlot(); slot = filled.nextClearBit(slot + 1)) {
            allocate(slot, rows);
        }
        if (table.isResolved()) {
            fillMarks(source, rows);
        }
        root.setRowCount(rows);
    }

    /** A source in the layout of a write brings its own. */
    private void fillMarks(VectorSchemaRoot source, int rows) {
        VarBinaryVector marks = OmittedColumns.marksIn(table, root);
        allocate(matcher.opSlot() + 1, rows);
        if (givenMarks >= 0 && rows > 0) {
            BufferChecks.check(source.getVector(givenMarks), rows, NO_DICTIONARIES);
            SharedBuffers.share(source.getVector(givenMarks), marks);
        } else if (table.isWide()) {
            byte[] mark = matcher.markOf(slots);
            for (int row = 0; row < rows; row++) {
                marks.setSafe(row, mark);
            }
        }
    }

    /** Rows that this drops stay in the batch, for {@link KeptRows} to take out. */
    void handTo(BadRows handler) {
        badRows = handler;
    }

    VectorSchemaRoot batch() {
        return root;
    }

    @Override
    public void close() {
        root.close();
        memory.close();
    }

    private void match(Schema schema, DictionaryProvider dictionaries) {
        if (schema.equals(matchedSchema)) {
            return;
        }
        List<Field> fields = schema.getFields();
        List<String> names = fields.stream()
                .map(field -> Objects.requireNonNullElse(field.getName(), ""))
                .toList();
        if (names.contains("")) {
            // A column with no name is an unknown one, where in a header it would be an empty one.
            matcher.slot("", () -> "the schema");
        }
        int marks =
                table.isResolved() ? fields.indexOf(root.getSchema().getFields().get(matcher.opSlot() + 1)) : -1;
        int[] found = matcher.slots(
                IntStream.range(0, names.size())
                        .mapToObj(i -> i == marks ? "" : names.get(i))
                        .toList(),
                "the schema");
        for (int i = 0; i < found.length; i++) {
            if (found[i] != FieldMatcher.IGNORED) {
                ForeignTypes.checkReadable(fields.get(i), names.get(i), dictionaries);
            }
        }
        slots = found;
        givenMarks = marks;
        matchedSchema = schema;
    }

    private void fillColumn(FieldVector source, int slot, int rows, DictionaryProvider dictionaries) {
        FieldVector target = root.getVector(slot);
        boolean isOp = slot == matcher.opSlot();
        ColumnType type =
                isOp ? ColumnType.Scalar.BOOLEAN : table.columns().get(slot).type();
        if (ForeignTypes.hasLayoutOf(source.getField(), target.getField())
                && mayPass(source, type)
                && !(isOp && source.getNullCount() > 0)) {
            SharedBuffers.share(source, target);
            return;
        }
        allocate(slot, rows);
        if (!isOp && ColumnCopies.copy(source, target, rows, dictionaries) && mayPass(target, type)) {
            return;
        }
        allocate(slot, rows);
        ForeignValues values = new ForeignValues(dictionaries);
        for (int row = 0; row < rows; row++) {
            try {
                Object value = values.read(source, row, type);
                VectorValues.write(target, type, row, isOp ? (Object) isDelete(value) : value);
            } catch (ForebayException misfit) {
                long number = rowsBefore + row + 1;
                badRows.drop(row, Refusals.at(table, "row " + number, target.getName(), misfit), 0, number, "");
                target.setNull(row);
            }
        }
    }

    /** A conversion can spell a UUID in lower case, at any depth. No other misfit can be mended. */
    private boolean mayPass(FieldVector vector, ColumnType type) {
        return !(checksAll || holdsUuid(type)) || ValueChecks.allFit(vector, type);
    }

    private static boolean holdsUuid(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return holdsUuid(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return holdsUuid(map.key()) || holdsUuid(map.value());
        }
        return type instanceof ColumnType.StructOf struct
                ? struct.members().stream().anyMatch(member -> holdsUuid(member.type()))
                : type == ColumnType.Scalar.UUID;
    }

    private static boolean isDelete(@Nullable Object operation) {
        if (operation instanceof Boolean flag) {
            return flag;
        }
        return operation != null && FieldMatcher.isDelete(Values.toText(operation));
    }

    /** Leaves the column NULL, or the delete flag false, in every row. */
    private void allocate(int slot, int rows) {
        FieldVector vector = root.getVector(slot);
        TextBatches.expect(vector, Math.max(rows, 1));
        vector.allocateNew();
        if (slot == matcher.opSlot()) {
            vector.getValidityBuffer().setOne(0L, (rows + 7L) / 8);
        }
    }
}
