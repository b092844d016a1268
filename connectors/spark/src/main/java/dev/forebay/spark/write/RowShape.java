package dev.forebay.spark.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.WideOptions;
import dev.forebay.model.value.Values;
import dev.forebay.spark.table.SparkTypes;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Where a table's columns are in the rows that Spark gives. Spark aligns a batch with its table, but hands over a stream's
 * rows as they are, so these go by name.
 *
 * @param operation the ordinal of the text that marks a delete, or {@link #NONE}
 * @param sum the name of a column among the sources that merges by adding
 */
record RowShape(
        List<Source> sources, int operation, @Nullable String sum) implements Serializable {
    private static final int NONE = -1;
    private static final UTF8String DELETE = UTF8String.fromString("delete");
    private static final UTF8String UPDATE_BEFORE = UTF8String.fromString(ChangeColumn.UPDATE_BEFORE);
    private static final UTF8String UPDATE_AFTER = UTF8String.fromString(ChangeColumn.UPDATE_AFTER);
    private static final Set<UTF8String> OTHER_OPERATIONS =
            Set.of(UTF8String.fromString("upsert"), UTF8String.fromString("insert"), UPDATE_AFTER);

    /** @param cast gives the value, if the field has another type than the column */
    record Source(int column, int ordinal, @Nullable Expression cast) implements Serializable {}

    /** @param zone the session's, for casts */
    static RowShape of(TableDefinition table, StructType given, String zone) {
        Map<Integer, Source> sources = new TreeMap<>();
        int operation = NONE;
        for (int ordinal = 0; ordinal < given.length(); ordinal++) {
            StructField field = given.fields()[ordinal];
            Optional<Column> column = table.findColumn(field.name());
            if (column.isPresent()) {
                int index = table.indexOf(column.get());
                if (sources.put(
                                index,
                                new Source(index, ordinal, cast(table, column.get(), field.dataType(), ordinal, zone)))
                        != null) {
                    throw refusal(table, "the rows have column '%s' twice".formatted(field.name()));
                }
            } else if (field.name().equalsIgnoreCase(ChangeColumn.OP.nameIn(table))
                    && field.dataType().equals(DataTypes.StringType)) {
                operation = ordinal;
            } else if (!table.options().ignoresUnknownFields()) {
                throw refusal(table, "it has no column '%s'".formatted(field.name()));
            }
        }
        return of(table, List.copyOf(sources.values()), operation);
    }

    RowShape without(TableDefinition table, List<Column> omitted) {
        return of(
                table,
                sources.stream()
                        .filter(source -> !omitted.contains(table.columns().get(source.column)))
                        .toList(),
                operation);
    }

    /** Whether a row is the old image of an update, which the new one replaces anyway. */
    boolean isOldImage(InternalRow row) {
        UTF8String text = operation == NONE || row.isNullAt(operation) ? null : row.getUTF8String(operation);
        if (sum != null && (UPDATE_BEFORE.equals(text) || UPDATE_AFTER.equals(text))) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Column '%s' is a sum, which would count each version of an updated row. Write the amounts to add, with no operation"
                            .formatted(sum));
        }
        return UPDATE_BEFORE.equals(text);
    }

    boolean isDelete(InternalRow row) {
        if (operation == NONE || row.isNullAt(operation)) {
            return false;
        }
        UTF8String text = row.getUTF8String(operation);
        if (!text.equals(DELETE) && !OTHER_OPERATIONS.contains(text)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ROW,
                    "A row's operation must be insert, upsert, update_before, update_after or delete, not "
                            + Values.describe(text.toString()));
        }
        return text.equals(DELETE);
    }

    private static RowShape of(TableDefinition table, List<Source> sources, int operation) {
        Optional<Column> sum = sources.stream()
                .map(source -> table.columns().get(source.column))
                .filter(column -> table.options()
                        .wide()
                        .flatMap(wide -> wide.aggregateOf(column))
                        .equals(Optional.of(WideOptions.Aggregate.SUM)))
                .findFirst();
        return new RowShape(sources, operation, sum.map(Column::name).orElse(null));
    }

    /** As Spark's INSERT would cast. A nested value is not, since a cast takes a struct's fields by their order. */
    private static @Nullable Expression cast(
            TableDefinition table, Column column, DataType given, int ordinal, String zone) {
        DataType wanted = SparkTypes.of(column.type());
        if (DataType.equalsIgnoreCaseAndNullability(given, wanted) || given.equals(DataTypes.NullType)) {
            return null;
        }
        if (column.type().isNested() || !Cast.canANSIStoreAssign(given, wanted)) {
            throw refusal(
                    table, "column '%s' takes %s, not %s; cast it".formatted(column.name(), wanted.sql(), given.sql()));
        }
        return new Cast(new BoundReference(ordinal, given, true), wanted, Option.apply(zone), EvalMode.ANSI());
    }

    private static ForebayException refusal(TableDefinition table, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT, "Cannot write to table %s: %s".formatted(table.name(), reason));
    }
}
