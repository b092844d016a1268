package dev.forebay.gateway.flight;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Json;
import dev.forebay.client.wire.Request;
import dev.forebay.client.wire.RequestJson;
import dev.forebay.client.wire.SpecJson;
import dev.forebay.client.wire.Statuses;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.ActionType;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.Ticket;

/** The Flight calls that list, describe and create tables. */
final class CatalogProducer extends NoOpFlightProducer {
    private static final List<ActionType> ACTIONS = List.of(
            new ActionType(FlightMethods.TABLES_ACTION, "The definition of every table"),
            new ActionType(FlightMethods.FIND_TABLE_ACTION, "The definition of one table, if it exists"),
            new ActionType(FlightMethods.CREATE_TABLE_ACTION, "Creates a table from a definition"));

    private final Catalog catalog;

    CatalogProducer(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void listFlights(CallContext context, Criteria criteria, StreamListener<FlightInfo> listener) {
        answer(listener, () -> {
            if (criteria.getExpression().length > 0) {
                throw new ForebayException(ErrorCode.UNSUPPORTED, "Listing tables by criteria is not supported");
            }
            return catalog.tables().stream().map(CatalogProducer::describe).toList();
        });
    }

    @Override
    public FlightInfo getFlightInfo(CallContext context, FlightDescriptor descriptor) {
        try {
            if (descriptor.isCommand()) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Only a path can be described: send a JSON request as the ticket of DoGet. Flight SQL is not supported");
            }
            return describe(Targets.resolve(catalog, Targets.ofPath(descriptor.getPath())));
        } catch (RuntimeException failure) {
            throw Statuses.of(ForebayException.from(failure)).asRuntimeException();
        }
    }

    @Override
    public void listActions(CallContext context, StreamListener<ActionType> listener) {
        answer(listener, () -> ACTIONS);
    }

    @Override
    public void doAction(CallContext context, Action action, StreamListener<Result> listener) {
        answer(
                listener,
                () -> act(action).stream()
                        .map(table -> new Result(Json.write(DefinitionJson.write(table))))
                        .toList());
    }

    private List<TableDefinition> act(Action action) {
        return switch (action.getType()) {
            case FlightMethods.TABLES_ACTION -> catalog.tables();
            case FlightMethods.FIND_TABLE_ACTION ->
                catalog.find(TableName.parse(Json.text(Json.read(action.getBody()), "table"))).stream()
                        .toList();
            case FlightMethods.CREATE_TABLE_ACTION -> {
                JsonNode body = Json.read(action.getBody());
                yield List.of(catalog.createTable(SpecJson.read(body), Json.flag(body, "ifNotExists")));
            }
            default ->
                throw new ForebayException(ErrorCode.UNSUPPORTED, "Action '" + action.getType() + "' is not supported");
        };
    }

    private static FlightInfo describe(TableDefinition table) {
        Ticket scan = new Ticket(RequestJson.write(new Request.Scan(Request.Target.of(table), Selection.ALL)));
        return new FlightInfo(
                ArrowSchemas.of(table.columns()),
                FlightDescriptor.path(table.name().database(), table.name().table()),
                List.of(new FlightEndpoint(scan)),
                -1,
                -1);
    }

    private static <T> void answer(StreamListener<T> listener, Supplier<List<T>> answers) {
        try {
            answers.get().forEach(listener::onNext);
            listener.onCompleted();
        } catch (RuntimeException failure) {
            listener.onError(Statuses.of(ForebayException.from(failure)).asRuntimeException());
        }
    }
}
