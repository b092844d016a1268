package dev.forebay.gateway.flight.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import dev.forebay.client.wire.Json;
import dev.forebay.ingest.ForeignRows;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Statements;
import dev.forebay.model.value.TypedValue;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Statements that are run for their result, in Flight's two steps. A query runs when its ticket is read. Any other
 * statement runs in the first step and its ticket holds its result, since a client may read a ticket twice or never.
 */
final class Executions {
    private final Statements statements;
    private final BufferAllocator allocator;

    record Started(Schema schema, ByteString ticket) {}

    Executions(Statements statements, BufferAllocator allocator) {
        this.statements = statements;
        this.allocator = allocator;
    }

    Started start(Handle handle, Cancellation cancellation) {
        Optional<Schema> read = statements.columnsRead(handle.sql(), handle.values(), cancellation);
        if (read.isPresent()) {
            return started(
                    read.get(),
                    Json.object().put("columns", fingerprint(read.get())).set("query", handle.toJson()));
        }
        try (BatchStream result = statements.execute(handle.sql(), handle.values(), cancellation)) {
            ObjectNode ticket = Json.object();
            ArrayNode names = ticket.putArray("names");
            result.batch().getSchema().getFields().forEach(field -> names.add(field.getName()));
            List<TypedValue> row = result.next()
                    ? ForeignRows.read(result.batch(), new DictionaryProvider.MapDictionaryProvider(), 0)
                    : List.of();
            ticket.set("row", TypedValue.toJson(row));
            return started(schemaOf(names, row), ticket);
        }
    }

    BatchStream open(ByteString ticket, Cancellation cancellation) {
        JsonNode json = Handle.readJson(ticket, Function.identity());
        if (!json.has("query")) {
            return Handle.readJson(ticket, this::finished);
        }
        Handle handle = Handle.readJson(ticket, all -> Handle.read(all.required("query")));
        BatchStream rows = statements.execute(handle.sql(), handle.values(), cancellation);
        if (fingerprint(rows.batch().getSchema()) != json.path("columns").asInt()) {
            rows.close();
            throw new ForebayException(
                    ErrorCode.CONFLICT, "The query's columns changed after it was described; run it again");
        }
        return rows;
    }

    private BatchStream finished(JsonNode ticket) {
        List<TypedValue> row = TypedValue.fromJson(ticket.required("row"));
        List<List<?>> rows = row.isEmpty()
                ? List.of()
                : List.of(row.stream().map(TypedValue::value).toList());
        return OneBatch.of(schemaOf(ticket.required("names"), row), rows, allocator);
    }

    private static Schema schemaOf(JsonNode names, List<TypedValue> row) {
        return new Schema(IntStream.range(0, row.size())
                .mapToObj(i ->
                        ArrowSchemas.field(names.path(i).asText(), row.get(i).type()))
                .toList());
    }

    private static Started started(Schema schema, JsonNode ticket) {
        return new Started(
                schema,
                Any.pack(FlightSql.TicketStatementQuery.newBuilder()
                                .setStatementHandle(ByteString.copyFrom(Json.write(ticket)))
                                .build())
                        .toByteString());
    }

    private static int fingerprint(Schema schema) {
        return schema.getFields().stream()
                .map(field -> field.getName() + " " + ArrowSchemas.typeOf(field).orElseThrow())
                .toList()
                .hashCode();
    }
}
