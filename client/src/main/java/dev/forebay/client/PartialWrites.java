package dev.forebay.client;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.WideOptions;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The writes to a wide table that hold only some of its columns, and the rule for those that name their stream. */
final class PartialWrites {
    private final TableDefinition table;
    private final @Nullable String stream;
    private final Predicate<String> isNewField;
    private final Map<String, Integer> places = new HashMap<>();

    /** The places of the columns that the stream may not write. */
    private final BitSet foreign = new BitSet();

    /** @param values one for each of the table's columns */
    record Marked(@Nullable Object[] values, byte[] mark) {}

    PartialWrites(TableDefinition table, @Nullable String stream, Predicate<String> isNewField) {
        this.isNewField = isNewField;
        this.table = table;
        this.stream = stream;
        table.columns().forEach(column -> places.put(Names.fold(column.name()), places.size()));
        if (stream != null) {
            foreign.set(0, table.columns().size());
            WideOptions.share(table, stream).columns().forEach(name -> foreign.clear(placeOf(name)));
            table.primaryKey().forEach(column -> foreign.clear(table.indexOf(column)));
            GeneratedColumns.of(table).forEach(column -> foreign.clear(table.indexOf(column)));
            table.orderingColumn().ifPresent(column -> foreign.clear(table.indexOf(column)));
        }
    }

    Marked row(Map<String, ? extends @Nullable Object> given) {
        if (!table.isWide()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Table %s takes only whole rows: only a wide table keeps the columns that a write leaves out"
                            .formatted(table.name()));
        }
        BitSet written = new BitSet();
        @Nullable Object[] values = place(given, written);
        written.stream().filter(foreign::get).findFirst().ifPresent(place -> refuse("it holds", place));
        return new Marked(values, OmittedColumns.markOf(table, written::get));
    }

    /** The values in the order of the columns. A new field has none until it has a value. */
    @Nullable
    Object[] place(Map<String, ? extends @Nullable Object> given, BitSet written) {
        @Nullable Object[] values = new Object[table.columns().size()];
        given.forEach((name, value) -> {
            if (value != null || !isNewField.test(name)) {
                values[claim(name, written)] = value;
            }
        });
        return values;
    }

    /** Refuses what touches every column, if the write names its stream. */
    void checkWholeRow(boolean isDelete) {
        if (!foreign.isEmpty()) {
            refuse(isDelete ? "a delete would remove" : "it holds", foreign.nextSetBit(0));
        }
    }

    void checkBatch(VectorSchemaRoot inLayoutOfWrite) {
        if (stream != null) {
            OmittedColumns.checkOnly(table, stream, inLayoutOfWrite, 0);
        }
    }

    /**
     * A batch's vectors at their places in the layout of a write, with null for the columns that it leaves out, and for
     * the delete flag if it has none.
     */
    @Nullable
    FieldVector[] arrange(VectorSchemaRoot batch) {
        int width = table.columns().size();
        @Nullable FieldVector[] arranged = new FieldVector[width + (table.isResolved() ? 2 : 1)];
        BitSet written = new BitSet();
        for (int i = 0; i < batch.getFieldVectors().size(); i++) {
            String name = Objects.requireNonNullElse(
                    batch.getSchema().getFields().get(i).getName(), "");
            boolean isFlag = name.equalsIgnoreCase(ChangeColumn.OP.nameIn(table)) && arranged[width] == null;
            boolean isMark = table.isResolved() && name.equals(ArrowSchemas.markName(table));
            arranged[isFlag ? width : isMark ? width + 1 : claim(name, written)] = batch.getVector(i);
        }
        return arranged;
    }

    private int claim(String name, BitSet written) {
        int place = placeOf(name);
        if (written.get(place)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ROW, "Table %s: column '%s' is given twice".formatted(table.name(), name));
        }
        written.set(place);
        return place;
    }

    private int placeOf(String name) {
        Integer place = places.get(Names.fold(name));
        if (place == null) {
            throw new ForebayException(
                    ErrorCode.INVALID_ROW, "Table %s has no column '%s'".formatted(table.name(), name));
        }
        return place;
    }

    private void refuse(String what, int place) {
        throw new ForebayException(
                ErrorCode.INVALID_ROW,
                "Table %s: %s column '%s', which is not one of stream '%s'"
                        .formatted(
                                table.name(), what, table.columns().get(place).name(), stream));
    }
}
