package dev.forebay.gateway.flight.sql;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Signature;
import dev.forebay.model.table.TableDefinition;
import io.grpc.Context;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.ActionType;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** Flight SQL, for each of Flight's calls. It keeps nothing between them. */
public final class SqlService {
    private static final String PREPARE = "CreatePreparedStatement";
    private static final String CLOSE = "ClosePreparedStatement";

    /** The client of the present call, as {@link Cancellation#onBehalfOf} takes it. */
    public static final Context.Key<String> HOLDER = Context.key("forebay-holder");

    public static final List<ActionType> ACTIONS = List.of(
            new ActionType(PREPARE, "Prepares a statement of Flight SQL"),
            new ActionType(CLOSE, "Ends the use of a prepared statement"));

    private final Backend backend;
    private final BufferAllocator allocator;
    private final Executions executions;
    private final Listings listings;

    public SqlService(Backend backend, BufferAllocator allocator) {
        this.backend = backend;
        this.allocator = allocator;
        executions = new Executions(backend.statements(), allocator);
        listings = new Listings(backend.catalog(), allocator);
    }

    public static boolean takes(Action action) {
        return action.getType().equals(PREPARE) || action.getType().equals(CLOSE);
    }

    public List<Result> act(Action action) {
        if (action.getType().equals(CLOSE)) {
            return List.of();
        }
        FlightSql.ActionCreatePreparedStatementRequest request = Commands.unpack(
                Commands.parse(ByteString.copyFrom(action.getBody())),
                FlightSql.ActionCreatePreparedStatementRequest.class);
        Commands.refuseTransaction(request.hasTransactionId());
        Signature signature = backend.statements().prepare(request.getQuery(), endOfCall());
        Handle handle = new Handle(
                request.getQuery(),
                signature.parameters().size(),
                signature.plainInsert().isPresent(),
                List.of());
        return List.of(new Result(Any.pack(FlightSql.ActionCreatePreparedStatementResult.newBuilder()
                        .setPreparedStatementHandle(handle.toBytes())
                        .setDatasetSchema(Commands.serialize(DriverSchemas.ofResult(signature.result())))
                        .setParameterSchema(Commands.serialize(DriverSchemas.ofParameters(signature.parameters())))
                        .build())
                .toByteArray()));
    }

    /** For GetFlightInfo. This runs a statement that changes something. */
    public FlightInfo start(FlightDescriptor descriptor) {
        ByteString bytes = ByteString.copyFrom(descriptor.getCommand());
        Any command = Commands.parse(bytes);
        Executions.Started started = statementOf(command)
                .map(handle -> executions.start(handle, endOfCall()))
                .map(statement ->
                        new Executions.Started(DriverSchemas.ofResult(statement.schema()), statement.ticket()))
                .orElseGet(() -> new Executions.Started(listings.of(command).schema(), bytes));
        return new FlightInfo(
                started.schema(),
                descriptor,
                List.of(new FlightEndpoint(new Ticket(started.ticket().toByteArray()))),
                -1,
                -1);
    }

    /** For GetSchema, which runs nothing. */
    public Schema describe(FlightDescriptor descriptor) {
        Any command = Commands.parse(ByteString.copyFrom(descriptor.getCommand()));
        return statementOf(command)
                .map(handle -> DriverSchemas.ofResult(
                        backend.statements().prepare(handle.sql(), endOfCall()).result()))
                .orElseGet(() -> listings.of(command).schema());
    }

    /** For DoGet. */
    public BatchStream open(ByteString ticket, Cancellation cancellation) {
        Any command = Commands.parse(ticket);
        return command.is(FlightSql.TicketStatementQuery.class)
                ? executions.open(
                        Commands.unpack(command, FlightSql.TicketStatementQuery.class)
                                .getStatementHandle(),
                        cancellation)
                : listings.of(command).rows().get();
    }

    /** For DoPut. {@code pace} sees each batch of rows for a table before it is stored. */
    public SqlPut put(ByteString bytes, BiConsumer<TableDefinition, VectorSchemaRoot> pace) {
        Any command = Commands.parse(bytes);
        return switch (Commands.nameOf(command)) {
            case "CommandStatementUpdate" -> {
                FlightSql.CommandStatementUpdate update =
                        Commands.unpack(command, FlightSql.CommandStatementUpdate.class);
                Commands.refuseTransaction(update.hasTransactionId());
                yield new Update(backend.statements(), Handle.of(update.getQuery()), false, endOfCall());
            }
            case "CommandPreparedStatementUpdate" ->
                update(
                        Handle.read(Commands.unpack(command, FlightSql.CommandPreparedStatementUpdate.class)
                                .getPreparedStatementHandle()),
                        pace);
            case "CommandPreparedStatementQuery" ->
                new Binding(statementOf(command).orElseThrow());
            case "CommandStatementIngest" -> {
                FlightSql.CommandStatementIngest ingest =
                        Commands.unpack(command, FlightSql.CommandStatementIngest.class);
                yield new Load(
                        backend.writes(),
                        pace,
                        allocator,
                        (schema, dictionaries) -> LoadTargets.of(ingest, backend.catalog(), schema, dictionaries));
            }
            default -> throw Commands.unsupported(Commands.nameOf(command) + " as a put");
        };
    }

    /** An INSERT is prepared again, since its table's columns may have changed. */
    private SqlPut update(Handle handle, BiConsumer<TableDefinition, VectorSchemaRoot> pace) {
        Optional<Signature.PlainInsert> insert = handle.plainInsert()
                ? backend.statements().prepare(handle.sql(), endOfCall()).plainInsert()
                : Optional.empty();
        if (insert.isEmpty()) {
            return new Update(backend.statements(), handle, true, endOfCall());
        }
        return new Load(backend.writes(), pace, allocator, (schema, dictionaries) -> {
            Binding.checkWidth(insert.get().columns().size(), schema);
            return LoadTargets.of(insert.get(), schema);
        });
    }

    private static Optional<Handle> statementOf(Any command) {
        if (command.is(FlightSql.CommandPreparedStatementQuery.class)) {
            return Optional.of(Handle.read(Commands.unpack(command, FlightSql.CommandPreparedStatementQuery.class)
                    .getPreparedStatementHandle()));
        }
        if (!command.is(FlightSql.CommandStatementQuery.class)) {
            return Optional.empty();
        }
        FlightSql.CommandStatementQuery query = Commands.unpack(command, FlightSql.CommandStatementQuery.class);
        Commands.refuseTransaction(query.hasTransactionId());
        return Optional.of(Handle.of(query.getQuery()));
    }

    /** The work runs on gRPC's thread for the call, so only the call's context can tell it of a cancellation. */
    private static Cancellation endOfCall() {
        Cancellation cancellation = new Cancellation().onBehalfOf(HOLDER.get());
        Context.current().addListener(ended -> cancellation.cancel(), Runnable::run);
        return cancellation;
    }
}
