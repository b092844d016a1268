package dev.forebay.gateway.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.ingest.Reject;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The rows that a write with {@code rejects=true} leaves out. The answer lists them all, so too many refuse the write. */
final class RejectedRows implements Consumer<Reject> {
    private static final int MAX_CHARACTERS = 512 << 10;
    private static final int MAX_ROWS = 1000;

    private final List<Reject> rows = new ArrayList<>();
    private long characters;

    @Override
    public void accept(Reject reject) {
        rows.add(new Reject("", reject.line(), reject.row(), reject.column(), reject.reason(), reject.text()));
        characters += reject.reason().length() + reject.text().length();
        if (rows.size() > MAX_ROWS || characters > MAX_CHARACTERS) {
            Reject first = rows.get(0);
            throw new ForebayException(
                    ErrorCode.INVALID_FILE,
                    "An answer can list %d rejected rows, with %d KiB of text, and this body has more. The first is %s: %s"
                            .formatted(
                                    MAX_ROWS,
                                    MAX_CHARACTERS >> 10,
                                    first.line() > 0 ? "line " + first.line() : "row " + first.row(),
                                    first.reason()));
        }
    }

    void writeTo(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("rejects");
        for (Reject row : rows) {
            row.writeTo(json);
        }
        json.writeEndArray();
    }
}
