package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/**
 * A row that was left out of a load.
 *
 * @param line where it starts in a text file, or else 0
 * @param row its number from 1 in JSON, Parquet or Arrow, or else 0
 * @param column empty if the row as a whole is at fault
 * @param reason quotes the value
 * @param text the row as CSV or JSON, or empty for the other formats
 */
public record Reject(String file, long line, long row, String column, String reason, String text) {
    /** As an object, without the parts that it lacks. */
    public void writeTo(JsonGenerator json) throws IOException {
        json.writeStartObject();
        writeUnlessEmpty(json, "file", file);
        if (line > 0) {
            json.writeNumberField("line", line);
        }
        if (row > 0) {
            json.writeNumberField("row", row);
        }
        writeUnlessEmpty(json, "column", column);
        json.writeStringField("reason", reason);
        writeUnlessEmpty(json, "text", text);
        json.writeEndObject();
    }

    private static void writeUnlessEmpty(JsonGenerator json, String name, String value) throws IOException {
        if (!value.isEmpty()) {
            json.writeStringField(name, value);
        }
    }
}
