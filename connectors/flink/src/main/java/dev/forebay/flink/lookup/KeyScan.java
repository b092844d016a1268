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

/**
 * Finds the rows of many keys with one call: a look-up if they are the table's own keys, and else a scan. For any number
 * of threads.
 */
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
            return read(used, keys);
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

    private Map<String, List<RowData>> read(TableDefinition used, List<Key> keys) {
        List<Column> columns =
                planned.stream().map(column -> sameIn(used, column)).toList();
        List<Column> joined = IntStream.of(keyFields).mapToObj(columns::get).toList();
        boolean byKey = !used.isAdopted()
                && joined.size() == used.lookUpKey().size()
                && joined.containsAll(used.lookUpKey())
                && used.visibleColumns().containsAll(columns);
        return byKey ? lookUp(used, columns, joined, keys) : scan(used, columns, joined, keys);
    }

    private Map<String, List<RowData>> lookUp(
            TableDefinition used, List<Column> columns, List<Column> joined, List<Key> keys) {
        Map<String, List<Object>> distinct = new HashMap<>();
        keys.forEach(key -> distinct.put(
                key.text(),
                used.lookUpKey().stream()
                        .map(column -> key.values().get(joined.indexOf(column)))
                        .toList()));
        try (Result result = client.lookUpAll(used.name().toString(), List.copyOf(distinct.values()))) {
            return matches(result, columns, keys);
        } finally {
            // A look-up goes by name. Neither its rows nor its failure count if the name now stands for other columns.
            checkUnchanged(used);
        }
    }

    private void checkUnchanged(TableDefinition used) {
        TableDefinition latest = client.table(used.name().toString());
        if (!latest.id().equals(used.id())) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND,
                    "Table %s was dropped and made again; submit the job again".formatted(used.name()));
        }
        if (latest.schemaVersion() != used.schemaVersion()) {
            throw new ForebayException(ErrorCode.CONFLICT, "The columns of table " + used.name() + " have changed");
        }
    }

    private Map<String, List<RowData>> scan(
            TableDefinition used, List<Column> columns, List<Column> joined, List<Key> keys) {
        List<Filter> filters = IntStream.range(0, keyFields.length)
                .mapToObj(i -> new Filter(
                        joined.get(i).name(),
                        Filter.Operator.IN,
                        keys.stream().map(key -> key.values().get(i)).distinct().toList()))
                .toList();
        try (Result result = client.scan(
                used, new Selection(columns.stream().map(Column::name).toList(), filters))) {
            return matches(result, columns, keys);
        }
    }

    private Map<String, List<RowData>> matches(Result result, List<Column> columns, List<Key> keys) {
        Map<String, List<RowData>> found = new HashMap<>();
        keys.forEach(key -> found.put(key.text(), new ArrayList<>()));
        while (result.next()) {
            BatchRows rows = BatchRows.of(result.batch(), columns, rowType);
            for (int index = 0; index < result.batch().getRowCount(); index++) {
                GenericRowData row = rows.row(index);
                // The filters of a key with several columns also pass mixtures of the wanted keys.
                List<RowData> ofKey = found.get(FlinkValues.keyText(keyFields.length, i -> row.getField(keyFields[i])));
                if (ofKey != null) {
                    ofKey.add(row);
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
