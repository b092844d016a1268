package dev.forebay.flink.catalog;

import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.flink.table.FlinkTypes;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.SqlCallExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** A Forebay table as Flink's catalog describes one. {@link TableSpecs} goes the other way. */
final class FlinkTables {
    private FlinkTables() {}

    static CatalogTable describe(TableLink link) {
        TableDefinition table = link.definition();
        // The incremental view has other columns and is read in another way, so it shares nothing that Flink stored.
        Map<String, String> stored =
                link.isChanges() ? Map.of() : table.options().given();
        Schema.Builder schema = Schema.newBuilder().fromColumns(columns(link, stored));
        if (!link.primaryKey().isEmpty()) {
            schema.primaryKey(link.primaryKey());
        }
        String eventTime = stored.get(StoredKeys.WATERMARK_COLUMN);
        if (eventTime != null) {
            schema.watermark(eventTime, required(stored, StoredKeys.WATERMARK_EXPRESSION));
        }
        return CatalogTable.newBuilder()
                .schema(schema.build())
                .comment(stored.get(StoredKeys.COMMENT))
                .partitionKeys(
                        link.isChanges()
                                ? List.of()
                                : table.partitionColumns().stream()
                                        .map(Column::name)
                                        .toList())
                .options(options(link, stored))
                .build();
    }

    private static List<Schema.UnresolvedColumn> columns(TableLink link, Map<String, String> stored) {
        List<Schema.UnresolvedColumn> columns = new ArrayList<>();
        for (Column column : link.visibleColumns()) {
            int precision = number(stored, StoredKeys.precision(column.name()), FlinkTypes.MICROS);
            DataType type = FlinkTypes.dataTypeOf(column.type(), precision);
            columns.add(new Schema.UnresolvedPhysicalColumn(
                    column.name(),
                    link.isNullable(column) ? type : type.notNull(),
                    stored.get(StoredKeys.comment(column.name()))));
        }
        for (int i = 0; stored.containsKey(StoredKeys.computed(i, "name")); i++) {
            String name = required(stored, StoredKeys.computed(i, "name"));
            Expression expression = new SqlCallExpression(required(stored, StoredKeys.computed(i, "expression")));
            int position = Math.min(number(stored, StoredKeys.computed(i, "position"), columns.size()), columns.size());
            columns.add(
                    position,
                    new Schema.UnresolvedComputedColumn(name, expression, stored.get(StoredKeys.comment(name))));
        }
        return columns;
    }

    /** They name the server and the table, so that a temporary table which is LIKE this one reads the same rows. */
    private static Map<String, String> options(TableLink link, Map<String, String> stored) {
        Map<String, String> options = new TreeMap<>(stored);
        options.keySet().removeIf(key -> key.startsWith(TableOptions.FLINK_PREFIX));
        for (ConfigOption<?> option : ConnectorOptions.BEHAVIOR) {
            options.compute(option.key(), (key, none) -> stored.get(StoredKeys.option(key)));
        }
        options.put(FactoryUtil.CONNECTOR.key(), ConnectorOptions.IDENTIFIER);
        options.put(ConnectorOptions.URL.key(), link.url());
        options.put(ConnectorOptions.TABLE.key(), link.name().toString());
        return options;
    }

    private static int number(Map<String, String> stored, String key, int fallback) {
        String text = stored.getOrDefault(key, Integer.toString(fallback));
        if (!text.matches("[0-9]{1,9}")) {
            throw new ForebayException(
                    ErrorCode.INVALID_DEFINITION,
                    "Table option '%s' must be a whole number, not '%s'".formatted(key, text));
        }
        return Integer.parseInt(text);
    }

    private static String required(Map<String, String> stored, String key) {
        String value = stored.get(key);
        if (value == null) {
            throw new ForebayException(ErrorCode.INVALID_DEFINITION, "Table option '%s' is missing".formatted(key));
        }
        return value;
    }
}
