package dev.forebay.gateway.resp;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.JsonValues;
import dev.forebay.model.value.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the JSON of a whole row from a key and what a command says of the other columns. */
final class RowJson {
    private RowJson() {}

    /** Of {@code SET key json}. */
    static byte[] ofValue(RowKey key, Command command) {
        byte[] bytes = command.array();
        int end = command.start(2) + command.length(2);
        int brace = command.start(2);
        while (brace < end && Character.isWhitespace(bytes[brace])) {
            brace++;
        }
        // A zero byte would be taken for a sign of UTF-16.
        if (end - brace < 2 || bytes[brace] != '{' || bytes[brace + 1] == 0) {
            throw invalid(key, "the value must be the row as a JSON object, not " + Values.describe(command.text(2)));
        }
        List<Column> missing = new ArrayList<>(key.table().lookUpKey());
        int fields = 0;
        try (JsonParser parser = JsonValues.parser(bytes, brace, end - brace)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName(), fields++) {
                parser.nextToken();
                Column column = keyColumn(key, name);
                if (column != null) {
                    checkAgrees(key, column, JsonValues.read(parser, column.type()));
                    missing.remove(column);
                } else if (name.equalsIgnoreCase(ChangeColumn.OP.nameIn(key.table()))) {
                    throw invalid(key, "SET takes no field '%s'; DEL deletes a row".formatted(name));
                }
                parser.skipChildren();
            }
        } catch (IOException malformed) {
            throw invalid(key, "the value is not valid JSON: " + JsonValues.problem(malformed));
        }
        ByteArrayOutputStream row = opening(key, missing, Map.of());
        if (fields > 0 && !missing.isEmpty()) {
            row.write(',');
        }
        row.write(bytes, brace + 1, end - brace - 1);
        return row.toByteArray();
    }

    /** The columns of {@code HSET key field value ...}, but for those of the key. The last value of each counts. */
    static Map<Column, String> fieldsOf(RowKey key, Command command) {
        Map<Column, String> fields = new LinkedHashMap<>();
        for (int word = 2; word < command.words(); word += 2) {
            String name = command.text(word);
            Column inKey = keyColumn(key, name);
            if (inKey != null) {
                checkAgrees(key, inKey, command.text(word + 1));
            } else if (key.table().findColumn(name).isPresent()
                    || !key.table().options().ignoresUnknownFields()) {
                fields.put(key.table().column(name), command.text(word + 1));
            }
        }
        return fields;
    }

    static byte[] ofFields(RowKey key, Map<Column, String> fields) {
        ByteArrayOutputStream row = opening(key, key.table().lookUpKey(), fields);
        row.write('}');
        return row.toByteArray();
    }

    /** An object that is still open. */
    private static ByteArrayOutputStream opening(RowKey key, List<Column> ofKey, Map<Column, String> others) {
        ByteArrayOutputStream row = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonRows.generator(row)) {
            json.writeStartObject();
            for (Column column : ofKey) {
                writeField(key, column, Values.toText(valueOf(key, column)), json);
            }
            for (Map.Entry<Column, String> field : others.entrySet()) {
                writeField(key, field.getKey(), field.getValue(), json);
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return row;
    }

    /** Every type but JSON is read from a string of its text. */
    private static void writeField(RowKey key, Column column, String text, JsonGenerator json) throws IOException {
        json.writeFieldName(column.name());
        if (column.type() == ColumnType.Scalar.JSON) {
            json.writeRawValue(typed(key, column, text).toString());
        } else {
            json.writeString(text);
        }
    }

    private static @Nullable Column keyColumn(RowKey key, String name) {
        for (Column column : key.table().lookUpKey()) {
            if (Names.fold(column.name()).equals(Names.fold(name))) {
                return column;
            }
        }
        return null;
    }

    private static void checkAgrees(RowKey key, Column column, @Nullable Object given) {
        if (given == null || Values.compare(typed(key, column, given), valueOf(key, column)) != 0) {
            throw invalid(
                    key,
                    "column '%s' is %s in the key, but %s in the value"
                            .formatted(
                                    column.name(),
                                    Values.describe(valueOf(key, column)),
                                    given == null ? "null" : Values.describe(given)));
        }
    }

    private static Object typed(RowKey key, Column column, Object given) {
        try {
            return Values.coerce(column.type(), given);
        } catch (ForebayException misfit) {
            throw invalid(key, "column '%s': %s".formatted(column.name(), misfit.getMessage()));
        }
    }

    private static Object valueOf(RowKey key, Column column) {
        return key.values().get(key.table().lookUpKey().indexOf(column));
    }

    private static ForebayException invalid(RowKey key, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_ROW, "Table %s: %s".formatted(key.table().name(), reason));
    }
}
