package dev.forebay.gateway.flight.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import dev.forebay.client.wire.Json;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.TypedValue;
import java.util.List;
import java.util.function.Function;

/**
 * A prepared statement. The client holds all of it, so it costs the server nothing, outlives a restart, and works at any
 * node.
 *
 * @param plainInsert whether it was a {@link Signature.PlainInsert}
 * @param values empty until they are bound
 */
record Handle(String sql, int parameters, boolean plainInsert, List<TypedValue> values) {
    /** Of a statement that was not prepared. */
    static Handle of(String sql) {
        return new Handle(sql, 0, false, List.of());
    }

    static Handle read(ByteString bytes) {
        return readJson(bytes, Handle::read);
    }

    static Handle read(JsonNode json) {
        return new Handle(
                json.required("sql").asText(),
                json.required("parameters").asInt(),
                json.required("plainInsert").asBoolean(),
                TypedValue.fromJson(json.required("values")));
    }

    /** Reads JSON that the server wrote, and that a client should have sent back as it was. */
    static <T> T readJson(ByteString bytes, Function<JsonNode, T> reader) {
        try {
            return reader.apply(Json.read(bytes.toByteArray()));
        } catch (IllegalArgumentException | ForebayException foreign) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The handle is not one that this server gave out", foreign);
        }
    }

    Handle with(List<TypedValue> bound) {
        return new Handle(sql, parameters, plainInsert, bound);
    }

    ObjectNode toJson() {
        return Json.object()
                .put("sql", sql)
                .put("parameters", parameters)
                .put("plainInsert", plainInsert)
                .set("values", TypedValue.toJson(values));
    }

    ByteString toBytes() {
        return ByteString.copyFrom(Json.write(toJson()));
    }
}
