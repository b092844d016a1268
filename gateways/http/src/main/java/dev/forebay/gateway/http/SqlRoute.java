package dev.forebay.gateway.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.Statements;
import dev.forebay.model.session.Session;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** {@code POST /v1/sql}: runs a statement, and streams its result as one JSON object. */
final class SqlRoute {
    static final int MAX_STATEMENT_BYTES = 4 << 20;

    private SqlRoute() {}

    static void answer(Exchange exchange, Session session, Backend backend) throws IOException {
        String statement = statement(exchange);
        exchange.watchClient();
        try (BatchStream result = backend.statements().execute(statement, exchange.cancellation());
                JsonGenerator json = JsonRows.generator(exchange.answer(Exchange.JSON))) {
            VectorSchemaRoot batch = result.batch();
            JsonRows rows = JsonRows.withJsonAsText(batch);
            json.writeStartObject();
            writeColumns(json, batch.getSchema());
            json.writeArrayFieldStart("rows");
            while (result.next()) {
                session.read(batch.getRowCount());
                for (int row = 0; row < batch.getRowCount(); row++) {
                    rows.writeArray(json, row);
                }
            }
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    /** Whatever the Content-Type says: curl calls every body a form. */
    private static String statement(Exchange exchange) throws IOException {
        byte[] bytes = exchange.body(MAX_STATEMENT_BYTES).readNBytes(MAX_STATEMENT_BYTES + 1);
        if (bytes.length > MAX_STATEMENT_BYTES) {
            throw Exchange.tooLarge(MAX_STATEMENT_BYTES);
        }
        try {
            String text = Parameters.utf8(bytes);
            return text.startsWith("\ufeff") ? text.substring(1) : text;
        } catch (CharacterCodingException notText) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "The statement is not UTF-8 text", notText);
        }
    }

    private static void writeColumns(JsonGenerator json, Schema schema) throws IOException {
        json.writeArrayFieldStart("columns");
        for (Field field : schema.getFields()) {
            json.writeStartObject();
            json.writeStringField("name", field.getName());
            json.writeStringField("type", field.getMetadata().get(Statements.SQL_TYPE_KEY));
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
