package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** The Flight actions that begin and end transactions: their names, and their bodies in both directions. */
public final class TransactionActions {
    public static final String BEGIN = "begin-transaction";
    public static final String PREPARE = "prepare-transaction";
    public static final String COMMIT = "commit-transaction";
    public static final String ABORT = "abort-transaction";
    public static final String LIST_PREPARED = "prepared-transactions";

    private static final String NAME = "name";
    private static final String ID = "transaction";
    private static final String TIMEOUT = "timeoutMillis";

    private TransactionActions() {}

    public static JsonNode begin(String name, UUID writer, boolean resumes, Duration timeout) {
        return named(name)
                .put("writer", writer.toString())
                .put("resumes", resumes)
                .put(TIMEOUT, Math.max(0, TimeUnit.MILLISECONDS.convert(timeout)));
    }

    public static JsonNode prepare(TransactionId id, Map<TableId, Integer> batches) {
        ObjectNode body = about(id);
        ArrayNode tables = body.putArray("tables");
        batches.forEach((table, count) ->
                tables.addObject().put("tableId", table.value()).put("batches", count));
        return body;
    }

    public static ObjectNode named(String name) {
        return Json.object().put(NAME, name);
    }

    public static ObjectNode about(TransactionId id) {
        return Json.object().put(ID, id.toString());
    }

    public static TransactionId idIn(JsonNode json) {
        return TransactionId.parse(Json.text(json, ID));
    }

    /** Carries out an action, and gives its results: the transactions that it began, found or changed. */
    public static List<TransactionId> run(TransactionService service, String action, JsonNode body) {
        switch (action) {
            case BEGIN -> {
                Json.allowOnly(body, NAME, "writer", "resumes", TIMEOUT);
                Duration timeout = body.has(TIMEOUT)
                        ? Duration.ofMillis(Json.count(body, TIMEOUT))
                        : TransactionService.DEFAULT_TIMEOUT;
                return List.of(service.begin(
                        Json.text(body, NAME), RequestJson.readWriter(body), Json.flag(body, "resumes"), timeout));
            }
            case LIST_PREPARED -> {
                Json.allowOnly(body, NAME);
                return service.prepared(Json.text(body, NAME));
            }
            case PREPARE -> {
                Json.allowOnly(body, ID, "tables");
                service.prepare(idIn(body), batchesIn(body));
            }
            case COMMIT -> {
                Json.allowOnly(body, ID);
                service.commit(idIn(body));
            }
            case ABORT -> {
                Json.allowOnly(body, ID);
                service.abort(idIn(body));
            }
            default -> throw new ForebayException(ErrorCode.UNSUPPORTED, "Action '" + action + "' is not supported");
        }
        return List.of(idIn(body));
    }

    private static Map<TableId, Integer> batchesIn(JsonNode body) {
        // Left out by mistake, it would commit no rows.
        if (!body.has("tables")) {
            throw Json.misfit("tables", "an array");
        }
        Map<TableId, Integer> batches = new HashMap<>();
        for (JsonNode table : Json.elements(body, "tables")) {
            Json.allowOnly(table, "tableId", "batches");
            batches.put(new TableId(Json.count(table, "tableId")), Json.smallCount(table, "batches"));
        }
        return batches;
    }
}
