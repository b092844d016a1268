package dev.forebay.model.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A primary key as text: the value itself for a key of one column, and a JSON array for a key of several. */
public final class KeyText {
    private KeyText() {}

    /** Refuses a table that cannot be looked up. */
    public static List<Column> columnsOf(TableDefinition table) {
        List<Column> key = table.lookUpKey();
        boolean isPlain = !key.isEmpty();
        for (Column column : key) {
            isPlain &= !column.type().isNested();
        }
        if (!isPlain) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    (table.isView()
                                    ? "The query of view %s does not give its rows a key of plain columns, so they cannot be read by key"
                                    : "Table %s has no primary key, so its rows cannot be read by key")
                            .formatted(table.name()));
        }
        return key;
    }

    /** The key's values, of the classes of {@link Values}, in the order of the key. A view's NULL group is {@code [null]}. */
    public static List<Object> parse(TableDefinition table, String text) {
        boolean isArray = columnsOf(table).size() > 1 || (table.isView() && text.equals("[null]"));
        List<Object> parts = isArray ? split(table, text) : List.of(text);
        if (isArray && (parts.size() != columnsOf(table).size() || (!table.isView() && parts.contains(null)))) {
            throw malformed(table, text);
        }
        return typedStart(table, parts);
    }

    /** As {@link #parse}, for the values of only the key's first columns. */
    public static List<Object> parseStart(TableDefinition table, String text) {
        return typedStart(table, columnsOf(table).size() > 1 ? split(table, text) : List.of(text));
    }

    /** As {@link #parse}, for a key that is given as one value or text for each column. */
    public static List<Object> typed(TableDefinition table, List<?> parts) {
        if (parts.size() != columnsOf(table).size()) {
            throw malformed(table, parts.toString());
        }
        return typedStart(table, parts);
    }

    public static KeyPrefix typed(TableDefinition table, KeyPrefix prefix) {
        List<Column> key = columnsOf(table);
        int next = prefix.values().size();
        if (prefix.text().isPresent() && (next >= key.size() || key.get(next).type() != ColumnType.Scalar.VARCHAR)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Table %s: only a key column of type VARCHAR can be looked up by how its text begins"
                            .formatted(table.name()));
        }
        return new KeyPrefix(
                typedStart(table, prefix.values()),
                prefix.text(),
                prefix.after().map(last -> typed(table, last)),
                prefix.limit());
    }

    private static List<Object> typedStart(TableDefinition table, List<?> parts) {
        List<Column> key = columnsOf(table);
        List<Object> values = new ArrayList<>(parts.size());
        for (Object part : parts) {
            if (values.size() == key.size() || (part == null && !table.isView())) {
                throw malformed(table, parts.toString());
            }
            Column column = key.get(values.size());
            try {
                values.add(part == null ? null : Values.coerce(column.type(), part));
            } catch (ForebayException misfit) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Table %s, key column '%s': %s".formatted(table.name(), column.name(), misfit.getMessage()),
                        misfit);
            }
        }
        return values;
    }

    private static List<Object> split(TableDefinition table, String text) {
        try (JsonParser parser = JsonValues.parser(text)) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                throw malformed(table, text);
            }
            List<Object> parts = new ArrayList<>();
            List<Column> key = table.lookUpKey();
            while (parser.nextToken() != JsonToken.END_ARRAY && parts.size() < key.size()) {
                parts.add(JsonValues.read(parser, key.get(parts.size()).type()));
            }
            if (parser.currentToken() != JsonToken.END_ARRAY || parser.nextToken() != null) {
                throw malformed(table, text);
            }
            return parts;
        } catch (IOException | ForebayException notAKey) {
            throw malformed(table, text);
        }
    }

    private static ForebayException malformed(TableDefinition table, String text) {
        List<String> names = table.lookUpKey().stream().map(Column::name).toList();
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT,
                "%s is not a key of table %s: give a JSON array with one value for each of %s, none of them null"
                        .formatted(Values.describe(text), table.name(), String.join(", ", names)));
    }
}
