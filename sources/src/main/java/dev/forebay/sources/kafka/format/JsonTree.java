package dev.forebay.sources.kafka.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.value.JsonValues;
import dev.forebay.model.value.Values;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON as maps, lists, strings, truth values and {@link Cells.Digits}. */
public final class JsonTree {
    private static final JsonFactory WRITERS = new JsonFactory();

    private final JsonParser parser;
    private int elements;

    private JsonTree(JsonParser parser) {
        this.parser = parser;
    }

    /** Of any value that {@link Cells} takes. */
    public static String write(@Nullable Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = WRITERS.createGenerator(text)) {
            write(value, out);
        } catch (IOException failure) {
            throw Cells.bad("it cannot be written as JSON: " + JsonValues.problem(failure));
        }
        return text.toString();
    }

    static @Nullable Object parse(byte[] bytes) {
        // The parser would take a zero byte for a sign of UTF-16.
        if (bytes.length > 1 && (bytes[0] == 0 || bytes[1] == 0)) {
            throw Cells.bad("it is not JSON in UTF-8" + (bytes[0] == 0 ? ", and may need 'format' = 'avro'" : ""));
        }
        try (JsonParser parser = JsonValues.parser(bytes, 0, bytes.length)) {
            if (parser.nextToken() == null) {
                throw Cells.bad("it is empty");
            }
            Object value = new JsonTree(parser).value();
            if (parser.nextToken() != null) {
                throw Cells.bad("more follows its JSON value");
            }
            return value;
        } catch (IOException malformed) {
            throw Cells.bad("it is not valid JSON: " + JsonValues.problem(malformed));
        }
    }

    @SuppressWarnings("unchecked")
    public static Map<String, @Nullable Object> object(@Nullable Object value) {
        if (!(value instanceof Map<?, ?>)) {
            throw Cells.bad(Values.describe(write(value)) + " is not an object");
        }
        return (Map<String, @Nullable Object>) value;
    }

    static List<?> array(@Nullable Object value) {
        if (!(value instanceof List<?> list)) {
            throw Cells.bad(Values.describe(write(value)) + " is not an array");
        }
        return list;
    }

    private @Nullable Object value() throws IOException {
        if (elements++ > JsonValues.MAX_ELEMENTS) {
            throw Cells.bad("it has more than %d values".formatted(JsonValues.MAX_ELEMENTS));
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> members();
            case START_ARRAY -> {
                List<@Nullable Object> list = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    list.add(value());
                }
                yield list;
            }
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NULL -> null;
            default -> new Cells.Digits(parser.getText());
        };
    }

    private Object members() throws IOException {
        boolean isRow = parser.getParsingContext().getParent().inRoot();
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (isRow && members.containsKey(name)) {
                throw Cells.bad("field %s is given twice".formatted(Values.describe(name)));
            }
            parser.nextToken();
            members.put(name, value());
        }
        return members;
    }

    private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
        if (value == null) {
            out.writeNull();
        } else if (value instanceof Map<?, ?> members) {
            out.writeStartObject();
            for (Map.Entry<?, ?> member : members.entrySet()) {
                out.writeFieldName(Values.toText(member.getKey()));
                write(member.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> list) {
            out.writeStartArray();
            for (Object element : list) {
                write(element, out);
            }
            out.writeEndArray();
        } else if (value instanceof Cells.Typed typed) {
            write(typed.value(), out);
        } else if (value instanceof Cells.Json json) {
            out.writeRawValue(json.text());
        } else {
            String text = Values.toText(value);
            // NaN and the infinities have no number in JSON.
            boolean isNumber = (value instanceof Number || value instanceof Cells.Digits)
                    && Character.isDigit(text.charAt(text.length() - 1));
            if (isNumber || value instanceof Boolean) {
                out.writeRawValue(text);
            } else {
                out.writeString(text);
            }
        }
    }
}
