package dev.forebay.client;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * One row as Java values, which stay valid after its batch has gone. Each column type has one class: Boolean, Byte,
 * Short, Integer, Long, Float, Double, BigDecimal, String (VARCHAR and JSON), byte[], UUID, LocalDate, LocalTime,
 * LocalDateTime (TIMESTAMP), Instant (TIMESTAMPTZ), List, and Map (for a struct too). NULL is null.
 */
public final class Row {
    private final List<String> columns;
    private final List<@Nullable Object> values;

    private Row(List<String> columns, @Nullable Object[] values) {
        this.columns = columns;
        this.values = Collections.unmodifiableList(Arrays.asList(values));
    }

    /** Copies the rows of a batch that came from a query, a scan or a subscription. */
    public static List<Row> listOf(VectorSchemaRoot batch) {
        List<Field> fields = batch.getSchema().getFields();
        List<String> names = fields.stream().map(Field::getName).toList();
        List<ColumnType> types = fields.stream().map(Row::typeOf).toList();
        List<Row> rows = new ArrayList<>(batch.getRowCount());
        for (int row = 0; row < batch.getRowCount(); row++) {
            @Nullable Object[] values = new Object[names.size()];
            for (int column = 0; column < values.length; column++) {
                values[column] = VectorValues.read(batch.getVector(column), types.get(column), row);
            }
            rows.add(new Row(names, values));
        }
        return rows;
    }

    public List<String> columns() {
        return columns;
    }

    /** In the order of {@link #columns}. */
    public List<@Nullable Object> values() {
        return values;
    }

    /** The value of the first column of that name, without regard to case. */
    public @Nullable Object get(String column) {
        String folded = Names.fold(column);
        for (int i = 0; i < columns.size(); i++) {
            if (Names.fold(columns.get(i)).equals(folded)) {
                return values.get(i);
            }
        }
        throw new ForebayException(
                ErrorCode.INVALID_ARGUMENT, "The row has no column '%s'; it has %s".formatted(column, columns));
    }

    /** As {@link #get(String)}, for a value that is known to be a {@code type}. */
    public <T> @Nullable T get(String column, Class<T> type) {
        Object value = get(column);
        if (value != null && !type.isInstance(value)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Column '%s' holds a %s, not a %s"
                            .formatted(column, value.getClass().getSimpleName(), type.getSimpleName()));
        }
        return type.cast(value);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < columns.size(); i++) {
            Object value = values.get(i);
            text.add(columns.get(i) + "=" + (value == null ? "NULL" : Values.toText(value)));
        }
        return text.toString();
    }

    private static ColumnType typeOf(Field field) {
        return ArrowSchemas.typeOf(field)
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.UNSUPPORTED, "Arrow field " + field + " is not the form of a column type"));
    }
}
