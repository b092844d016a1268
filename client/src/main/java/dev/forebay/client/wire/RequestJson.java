package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.PlanJson;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.Values;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** A {@link Request} as a JSON object. The field that holds the statement or the table's name tells its kind. */
public final class RequestJson {
    static final String TABLE_ID = "tableId";
    static final String SCHEMA_VERSION = "schemaVersion";
    private static final String COLUMNS = "columns";
    private static final String AT_LEAST_ONCE = "atLeastOnce";
    private static final String STREAM = "stream";
    private static final String FILTERS = "filters";
    private static final String IDEMPOTENCY_KEY = "idempotencyKey";

    private RequestJson() {}

    public static byte[] write(Request request) {
        return Json.write(toJson(request));
    }

    public static Request read(byte[] bytes) {
        JsonNode json = Json.read(bytes);
        if (json.has("sql")) {
            Json.allowOnly(json, "sql");
            return new Request.Sql(Json.text(json, "sql"));
        }
        if (json.has("scan")) {
            Json.allowOnly(json, "scan", TABLE_ID, SCHEMA_VERSION, COLUMNS, FILTERS);
            return new Request.Scan(readTarget(json, "scan"), readSelection(json));
        }
        if (json.has("subscribe")) {
            Json.allowOnly(json, "subscribe", TABLE_ID, SCHEMA_VERSION, "from", "follow", COLUMNS, FILTERS);
            return new Request.Subscribe(
                    readTarget(json, "subscribe"),
                    Start.parse(Json.text(json, "from")),
                    readSelection(json),
                    Json.flag(json, "follow"));
        }
        if (json.has("get")) {
            return LookUpJson.read(json);
        }
        if (json.has("part")) {
            Json.allowOnly(json, "part", TABLE_ID, SCHEMA_VERSION, "fetch");
            return new Request.Part(readTarget(json, "part"), PlanJson.read(json.path("fetch"), Fetch.class));
        }
        if (json.has("write")) {
            Json.allowOnly(json, "write", TABLE_ID, SCHEMA_VERSION, "writer", "sequence", AT_LEAST_ONCE);
            return new Request.Write(
                    readTarget(json, "write"),
                    readWriter(json),
                    Json.count(json, "sequence"),
                    Json.flag(json, AT_LEAST_ONCE));
        }
        if (json.has("stage")) {
            Json.allowOnly(json, "stage", TABLE_ID, SCHEMA_VERSION, "transaction", "sequence");
            return new Request.Stage(
                    readTarget(json, "stage"),
                    TransactionId.parse(Json.text(json, "transaction")),
                    Json.smallCount(json, "sequence"));
        }
        if (json.has("load")) {
            Json.allowOnly(json, "load", TABLE_ID, SCHEMA_VERSION, IDEMPOTENCY_KEY, STREAM);
            return new Request.Load(
                    readTarget(json, "load"),
                    json.has(IDEMPOTENCY_KEY) ? Json.text(json, IDEMPOTENCY_KEY) : null,
                    json.has(STREAM) ? Json.text(json, STREAM) : null);
        }
        throw new ForebayException(
                ErrorCode.INVALID_ARGUMENT,
                "A request needs one of the fields sql, scan, subscribe, get, write, load, stage");
    }

    private static ObjectNode toJson(Request request) {
        if (request instanceof Request.Sql sql) {
            return Json.object().put("sql", sql.statement());
        }
        if (request instanceof Request.Scan scan) {
            return withSelection(target("scan", scan.table()), scan.selection());
        }
        if (request instanceof Request.Subscribe subscribe) {
            return withSelection(target("subscribe", subscribe.table()), subscribe.selection())
                    .put("from", subscribe.start().toString())
                    .put("follow", subscribe.follow());
        }
        if (request instanceof Request.LookUp lookUp) {
            return LookUpJson.write(lookUp);
        }
        if (request instanceof Request.Part part) {
            return target("part", part.table()).set("fetch", PlanJson.write(part.fetch()));
        }
        if (request instanceof Request.Write write) {
            return target("write", write.table())
                    .put("writer", write.writer().toString())
                    .put("sequence", write.sequence())
                    .put(AT_LEAST_ONCE, write.atLeastOnce());
        }
        if (request instanceof Request.Stage stage) {
            return target("stage", stage.table())
                    .put("transaction", stage.transaction().toString())
                    .put("sequence", stage.sequence());
        }
        Request.Load load = (Request.Load) request;
        ObjectNode json = target("load", load.table());
        if (load.stream() != null) {
            json.put(STREAM, load.stream());
        }
        return load.idempotencyKey() == null ? json : json.put(IDEMPOTENCY_KEY, load.idempotencyKey());
    }

    static ObjectNode target(String kind, Request.Target table) {
        ObjectNode json = Json.object().put(kind, table.name().toString());
        TableId id = table.id();
        if (id != null) {
            json.put(TABLE_ID, id.value());
        }
        return table.schemaVersion() == null ? json : json.put(SCHEMA_VERSION, table.schemaVersion());
    }

    static Request.Target readTarget(JsonNode json, String kind) {
        return new Request.Target(
                TableName.parse(Json.text(json, kind)),
                json.has(TABLE_ID) ? new TableId(Json.count(json, TABLE_ID)) : null,
                json.has(SCHEMA_VERSION) ? readVersion(json) : null);
    }

    private static Integer readVersion(JsonNode json) {
        long version = Json.count(json, SCHEMA_VERSION);
        if (version < 1 || version > TableAlterations.MAX_VERSIONS) {
            throw Json.misfit(SCHEMA_VERSION, "from 1 to " + TableAlterations.MAX_VERSIONS);
        }
        return (int) version;
    }

    static UUID readWriter(JsonNode json) {
        try {
            return UUID.fromString(Json.text(json, "writer"));
        } catch (IllegalArgumentException malformed) {
            throw Json.misfit("writer", "a UUID");
        }
    }

    private static ObjectNode withSelection(ObjectNode json, Selection selection) {
        return withFilters(withValues(json, COLUMNS, selection.columns()), selection.filters());
    }

    static ObjectNode withFilters(ObjectNode json, List<Filter> all) {
        ArrayNode filters = json.putArray(FILTERS);
        for (Filter filter : all) {
            withValues(filters.addObject(), "values", filter.values())
                    .put("column", filter.column())
                    .put("operator", filter.operator().name());
        }
        return json;
    }

    private static ObjectNode withValues(ObjectNode json, String field, List<?> values) {
        ArrayNode texts = json.putArray(field);
        values.forEach(value -> texts.add(Values.toText(value)));
        return json;
    }

    private static Selection readSelection(JsonNode json) {
        return new Selection(Json.texts(json, COLUMNS), readFilters(json));
    }

    static List<Filter> readFilters(JsonNode json) {
        return Json.elements(json, FILTERS).stream()
                .map(RequestJson::readFilter)
                .toList();
    }

    private static Filter readFilter(JsonNode json) {
        Json.allowOnly(json, "column", "operator", "values");
        String name = Json.text(json, "operator");
        Filter.Operator operator = Arrays.stream(Filter.Operator.values())
                .filter(known -> known.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Json.misfit("operator", "one of " + Arrays.toString(Filter.Operator.values())));
        return new Filter(Json.text(json, "column"), operator, List.copyOf(Json.texts(json, "values")));
    }
}
