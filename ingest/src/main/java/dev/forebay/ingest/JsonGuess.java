package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a type for the JSON values of one field. Values with no common shape stay JSON. */
final class JsonGuess {
    /** An object with more names than this is most likely a map, and the file's next row will have others. */
    private static final int MAX_MEMBERS = 200;

    private final ScalarGuess scalars = new ScalarGuess();
    private final int depth;
    private @Nullable JsonGuess elements;
    private @Nullable Map<String, JsonGuess> members;
    private boolean irregular;
    private int descendants;

    JsonGuess(int depth) {
        this.depth = depth;
    }

    /** Takes in the value that starts at the parser's token. Gives the count of struct fields that are new. */
    int add(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        int before = descendants;
        irregular |= token.isStructStart() && depth == ColumnType.MAX_NESTING;
        if (irregular) {
            parser.skipChildren();
        } else if (token == JsonToken.START_ARRAY) {
            elements = elements == null ? new JsonGuess(depth + 1) : elements;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                descendants += elements.add(parser);
            }
        } else if (token == JsonToken.START_OBJECT) {
            addObject(parser);
        } else if (token == JsonToken.VALUE_STRING) {
            scalars.addString(parser.getText());
        } else if (token != JsonToken.VALUE_NULL) {
            scalars.addLiteral(parser.getText());
        }
        return descendants - before;
    }

    ColumnType type() {
        int shapes = (scalars.isEmpty() ? 0 : 1) + (elements == null ? 0 : 1) + (members == null ? 0 : 1);
        if (irregular || shapes > 1) {
            return ColumnType.Scalar.JSON;
        }
        if (elements != null) {
            return new ColumnType.ListOf(elements.type());
        }
        if (members == null) {
            return scalars.type();
        }
        List<ColumnType.Member> fields = new ArrayList<>();
        members.forEach((name, guess) -> fields.add(new ColumnType.Member(name, guess.type())));
        try {
            return new ColumnType.StructOf(fields);
        } catch (ForebayException namesThatNoStructCanHave) {
            return ColumnType.Scalar.JSON;
        }
    }

    private void addObject(JsonParser parser) throws IOException {
        members = members == null ? new LinkedHashMap<>() : members;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            if (irregular) {
                parser.skipChildren();
                continue;
            }
            descendants += members.containsKey(name) ? 0 : 1;
            descendants += members.computeIfAbsent(name, key -> new JsonGuess(depth + 1))
                    .add(parser);
            irregular = descendants > MAX_MEMBERS;
        }
    }
}
