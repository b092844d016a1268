package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.plan.Lease;
import dev.forebay.model.plan.PlanJson;
import dev.forebay.model.plan.PlanOutline;
import dev.forebay.model.plan.PlanService;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The Flight actions of a read plan: what the client sends, and how the server answers. */
public final class PlanActions {
    /** Answers with the lease and the position, and then with each split. */
    public static final String PLAN = "plan-read";

    public static final String STATISTICS = "read-statistics";
    public static final String RENEW = "renew-lease";
    public static final String RELEASE = "release-lease";

    private static final String TABLE = "table";
    private static final String REQUEST = "request";
    private static final String LEASE = "lease";
    private static final String POSITION = "position";
    private static final String HELD = "held";

    private PlanActions() {}

    /** For {@link #PLAN} and {@link #STATISTICS}. */
    public static JsonNode about(ReadRequest request) {
        return RequestJson.target(TABLE, Request.Target.of(request.table()))
                .set(REQUEST, PlanJson.writeRequest(request));
    }

    /** For {@link #RENEW} and {@link #RELEASE}. */
    public static JsonNode about(Lease lease) {
        return RequestJson.target(TABLE, new Request.Target(lease.tableName(), new TableId(lease.tableId()), null))
                .put(LEASE, lease.id());
    }

    public static PlanOutline outlineIn(List<JsonNode> answers) {
        return new PlanOutline(
                Json.text(answers.get(0), LEASE),
                Position.parse(Json.text(answers.get(0), POSITION)),
                answers.stream()
                        .skip(1)
                        .map(split -> PlanJson.read(split, Sources.class))
                        .toList());
    }

    public static boolean isHeld(JsonNode answer) {
        return Json.flag(answer, HELD);
    }

    public static Stream<JsonNode> run(
            PlanService plans, String type, JsonNode body, Function<Request.Target, TableDefinition> resolve) {
        TableDefinition table = resolve.apply(RequestJson.readTarget(body, TABLE));
        return switch (type) {
            case PLAN -> {
                PlanOutline plan = plans.plan(PlanJson.readRequest(body.path(REQUEST), table));
                JsonNode head = Json.object()
                        .put(LEASE, plan.lease())
                        .put(POSITION, plan.position().toString());
                yield Stream.concat(Stream.of(head), plan.splits().stream().map(PlanJson::write));
            }
            case STATISTICS ->
                Stream.of(PlanJson.write(plans.statistics(
                        table, PlanJson.readRequest(body.path(REQUEST), table).filters())));
            case RENEW -> Stream.of(Json.object().put(HELD, plans.renew(table, Json.text(body, LEASE))));
            default -> {
                plans.release(table, Json.text(body, LEASE));
                yield Stream.empty();
            }
        };
    }
}
