package dev.forebay.model.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A primary key as text: the value itself for a key of one column, and a JSON array for a key of several. */
public final class KeyText {
    private KeyText() {}

    /** The key's values, of the classes of {@link Values}, in the order of the primary key. */
    public static List<Object> parse(TableDefinition table, String text) {
        return typed(table, table.primaryKey().size() > 1 ? split(table, text) : List.of(text));
    }

    /** As {@link #parse}, for a key that is given as one value or text for each column. */
    public static List<Object> typed(TableDefinition table, List<?> parts) {
        List<Column> key = table.primaryKey();
        if (key.isEmpty()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Table %s has no primary key, so its rows cannot be read by key".formatted(table.name()));
        }
        if (parts.size() != key.size()) {
            throw malformed(table, parts.toString());
        }
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < key.size(); i++) {
            try {
                values.add(Values.coerce(key.get(i).type(), parts.get(i)));
            } catch (ForebayException misfit) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Table %s, key column '%s': %s"
                                .formatted(table.name(), key.get(i).name(), misfit.getMessage()),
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
            for (Column column : table.primaryKey()) {
                Object part = parser.nextToken() == JsonToken.END_ARRAY ? null : JsonValues.read(parser, column.type());
                if (part == null) {
                    throw malformed(table, text);
                }
                parts.add(part);
            }
            if (parser.nextToken() != JsonToken.END_ARRAY || parser.nextToken() != null) {
                throw malformed(table, text);
            }
            return parts;
        } catch (IOException | ForebayException notAKey) {
            throw malformed(table, text);
        }
    }

    private static ForebayException malformed(TableDefinition table, String text) {
        List<String> names = table.primaryKey().stream().map(Column::name).toList();
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT,
                "%s is not a key of table %s: give a JSON array with one value for each of %s, none of them null"
                        .formatted(Values.describe(text), table.name(), String.join(", ", names)));
    }
}
