package dev.forebay.flink.lookup;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.flink.rows.BatchRows;
import dev.forebay.flink.rows.FlinkValues;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Finds the rows of many keys with one scan. The key is any of the table's columns. For any number of threads. */
final class KeyScan implements AutoCloseable {
    private final ForebayClient client;
    private final RowType rowType;
    private final List<Column> planned;
    private final int[] keyFields;
    private volatile TableDefinition table;

    /**
     * One key that is looked for.
     *
     * @param values as a filter takes them
     */
    record Key(String text, List<Object> values) {}

    KeyScan(TableLink link, RowType rowType, int[] keyFields) {
        this.rowType = rowType;
        this.keyFields = keyFields;
        client = link.connect();
        planned = link.columnsOf(rowType);
        table = link.definition();
    }

    /** Copies a key. Empty if no row can have it: it holds NULL, or a value that its column cannot. */
    Optional<Key> keyOf(GenericRowData key) {
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < keyFields.length; i++) {
            if (key.isNullAt(i)) {
                return Optional.empty();
            }
            ColumnType type = planned.get(keyFields[i]).type();
            try {
                values.add(Values.coerce(type, FlinkValues.forFilter(key.getField(i), type)));
            } catch (ForebayException misfit) {
                return Optional.empty();
            }
        }
        return Optional.of(new Key(FlinkValues.keyText(keyFields.length, key::getField), values));
    }

    /** The rows of each key, by its text. After a failure that is retriable, it can be called again. */
    Map<String, List<RowData>> find(List<Key> keys) {
        TableDefinition used = table;
        try {
            return scan(used, keys);
        } catch (ForebayException failure) {
            if (failure.code() == ErrorCode.CONFLICT) {
                TableDefinition latest = client.table(used.name().toString());
                table = latest.id().equals(used.id()) ? latest : used;
            }
            throw failure;
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private Map<String, List<RowData>> scan(TableDefinition used, List<Key> keys) {
        List<Column> columns =
                planned.stream().map(column -> sameIn(used, column)).toList();
        List<Filter> filters = IntStream.range(0, keyFields.length)
                .mapToObj(i -> new Filter(
                        columns.get(keyFields[i]).name(),
                        Filter.Operator.IN,
                        keys.stream().map(key -> key.values().get(i)).distinct().toList()))
                .toList();
        Map<String, List<RowData>> found = new HashMap<>();
        keys.forEach(key -> found.put(key.text(), new ArrayList<>()));
        try (Result result = client.scan(
                used, new Selection(columns.stream().map(Column::name).toList(), filters))) {
            while (result.next()) {
                BatchRows rows = BatchRows.of(result.batch(), columns, rowType);
                for (int index = 0; index < result.batch().getRowCount(); index++) {
                    GenericRowData row = rows.row(index);
                    // The filters of a key with several columns also pass mixtures of the wanted keys.
                    List<RowData> matches =
                            found.get(FlinkValues.keyText(keyFields.length, i -> row.getField(keyFields[i])));
                    if (matches != null) {
                        matches.add(row);
                    }
                }
            }
        }
        return found;
    }

    private static Column sameIn(TableDefinition table, Column planned) {
        return table.findColumn(planned.id())
                .filter(column -> column.type().equals(planned.type()))
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Column '%s' of table %s has been dropped or widened; submit the job again"
                                .formatted(planned.name(), table.name())));
    }
}
