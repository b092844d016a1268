package dev.forebay.model.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads single values from JSON. Numbers keep their digits, since they never pass through a double. */
public final class JsonValues {
    public static final int MAX_DEPTH = 200;

    /** The most list elements, map entries and struct fields in one value, at all depths together. */
    public static final int MAX_ELEMENTS = 1_000_000;

    private static final JsonFactory STRICT = new JsonFactoryBuilder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(NumberCoercion.MAX_LENGTH)
                    .build())
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .build();

    /** Python and DuckDB write NaN and Infinity with no quotes. */
    private static final JsonFactory LENIENT =
            STRICT.rebuild().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

    private final JsonParser parser;
    private int elements;

    private JsonValues(JsonParser parser) {
        this.parser = parser;
    }

    /** A parser of UTF-8, UTF-16 or UTF-32 that leaves {@code input} open. */
    public static JsonParser parser(InputStream input) throws IOException {
        return LENIENT.createParser(input);
    }

    public static JsonParser parser(byte[] bytes, int start, int length) throws IOException {
        return LENIENT.createParser(bytes, start, length);
    }

    public static JsonParser parser(String text) throws IOException {
        return LENIENT.createParser(text);
    }

    /** Reads the value that starts at the parser's token, in a form that {@link Values#coerce} takes for the type. */
    public static @Nullable Object read(JsonParser parser, ColumnType type) throws IOException {
        return new JsonValues(parser).value(type);
    }

    /** The value that starts at the parser's token as strict JSON on one line. */
    public static String copy(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = STRICT.createGenerator(text)) {
            do {
                if (!parser.currentToken().isNumeric()) {
                    out.copyCurrentEvent(parser);
                } else if (Character.isDigit(parser.getText().charAt(parser.getTextLength() - 1))) {
                    out.writeNumber(parser.getText());
                } else {
                    out.writeString(parser.getText());
                }
            } while (!out.getOutputContext().inRoot() && parser.nextToken() != null);
        }
        return text.toString();
    }

    /** What is wrong with some JSON, without the parser's advice to programmers. */
    public static String problem(IOException failure) {
        String message = failure instanceof JsonProcessingException json
                ? json.getOriginalMessage()
                : String.valueOf(failure.getMessage());
        return message.replaceAll("(?s)(:? \\(start marker at| \\(for \\w+ starting at| \\(not recognized as).*", "")
                .replaceAll(", from `[^`]*`", "");
    }

    /** Gives back text that is one JSON value. */
    static String checked(String text) {
        try (JsonParser parser = STRICT.createParser(text)) {
            int values = 0;
            while (parser.nextToken() != null) {
                if (parser.hasTextCharacters() || parser.hasToken(JsonToken.FIELD_NAME)) {
                    checkUnicode(parser.getText());
                }
                values += parser.getParsingContext().inRoot() ? 1 : 0;
            }
            if (values != 1) {
                throw new Misfit("it is not one JSON value");
            }
            return text;
        } catch (IOException malformed) {
            throw notJson(malformed);
        }
    }

    /** As {@link #read}, for text that holds one value and not {@code null}. */
    static Object parse(String text, ColumnType type) {
        try (JsonParser parser = parser(text)) {
            Object value = parser.nextToken() == null ? null : read(parser, type);
            if (value == null || parser.nextToken() != null) {
                throw new Misfit("it is not one JSON array or object");
            }
            return value;
        } catch (IOException malformed) {
            throw notJson(malformed);
        }
    }

    private static void checkUnicode(String text) {
        if (!Values.isUnicode(text)) {
            throw new Misfit("it escapes half of a surrogate pair, which is not Unicode text");
        }
    }

    private static Misfit notJson(IOException malformed) {
        return new Misfit("it is not valid JSON: " + problem(malformed));
    }

    private @Nullable Object value(ColumnType type) throws IOException {
        JsonToken token = parser.currentToken();
        if (elements++ > MAX_ELEMENTS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED, "a value can hold at most %d elements".formatted(MAX_ELEMENTS));
        }
        if (token == JsonToken.VALUE_NULL) {
            return null;
        }
        if (type == ColumnType.Scalar.JSON) {
            return copy(parser);
        }
        if (token == JsonToken.START_ARRAY && type instanceof ColumnType.ListOf list) {
            List<@Nullable Object> values = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                values.add(value(list.element()));
            }
            return values;
        }
        if (token == JsonToken.START_OBJECT && type.isNested() && !(type instanceof ColumnType.ListOf)) {
            return object(type);
        }
        if (token.isStructStart()) {
            throw Coercion.refusal(
                    copy(parser), type, token == JsonToken.START_ARRAY ? "it is an array" : "it is an object");
        }
        if (token != JsonToken.VALUE_STRING && type == ColumnType.Scalar.BLOB) {
            throw Coercion.refusal(parser.getText(), type, "write bytes as a string in Base64");
        }
        return parser.getText();
    }

    private Object object(ColumnType type) throws IOException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (values.containsKey(name)) {
                throw Coercion.refusal(name, type, "it is given twice");
            }
            parser.nextToken();
            values.put(name, value(typeOfEntry(type, name)));
        }
        return values;
    }

    private static ColumnType typeOfEntry(ColumnType type, String name) {
        if (type instanceof ColumnType.StructOf struct) {
            int index = Coercion.memberIndex(struct, name);
            // An unknown field is read as it is, for the coercion to refuse.
            return index < 0
                    ? ColumnType.Scalar.JSON
                    : struct.members().get(index).type();
        }
        return ((ColumnType.MapOf) type).value();
    }
}
