package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.JsonValues;
import dev.forebay.model.value.Values;
import java.io.IOException;

/** Finds the rows of JSON text: objects at the top level, or in arrays at the top level. */
final class JsonObjects {
    private final Contents contents;
    private final JsonParser parser;
    private long count;

    JsonObjects(Contents contents, ReadOptions options) throws IOException {
        this.contents = contents;
        // JSON is Unicode by its standard, so nothing else is guessed.
        parser = JsonValues.parser(
                options.encoding.isPresent() ? new Utf8Text(contents.rows(), options) : contents.rows());
    }

    JsonParser parser() {
        return parser;
    }

    /** Moves to the start of the next row. False at the end. */
    boolean next() throws IOException {
        contents.startRow();
        count++;
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.START_OBJECT) {
                return true;
            }
            boolean opensRows = token == JsonToken.START_ARRAY
                    && parser.getParsingContext().getParent().inRoot();
            if (!opensRows && token != JsonToken.END_ARRAY) {
                throw refusal("a row must be a JSON object, but this starts with " + Values.describe(parser.getText()));
            }
        }
        return false;
    }

    long bytesRead() {
        return contents.startRow();
    }

    long row() {
        return count;
    }

    long line() {
        return parser.currentLocation().getLineNr();
    }

    String place() {
        return "row %d (line %d)".formatted(count, line());
    }

    ForebayException malformed(IOException failure) {
        return refusal("this is not valid JSON: " + JsonValues.problem(failure));
    }

    ForebayException refusal(String reason) {
        return Refusals.invalidFile(contents.name() + ", " + place(), reason);
    }
}
