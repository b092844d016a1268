package dev.forebay.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Frame;
import dev.forebay.client.wire.Request;
import dev.forebay.client.wire.TransactionActions;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.arrow.flight.impl.Flight;
import org.slf4j.LoggerFactory;

/** A client's calls about transactions. Each is harmless to repeat, and is repeated within the retry limit. */
final class TransactionCalls {
    private final Connection connection;

    /** With a name, this is the writer. */
    private final UUID writer = UUID.randomUUID();

    private final Set<String> namesUsed = ConcurrentHashMap.newKeySet();

    TransactionCalls(Connection connection) {
        this.connection = connection;
    }

    TransactionId begin(String name, Duration timeout) {
        JsonNode body = TransactionActions.begin(name, writer, namesUsed.contains(name), timeout);
        TransactionId id = TransactionActions.idIn(
                repeat(() -> connection.act(TransactionActions.BEGIN, body)).get(0));
        namesUsed.add(name);
        return id;
    }

    /** @param batch detached, in the layout of a write */
    void write(TransactionId id, TableDefinition table, Frame batch, int sequence) {
        Frame opening =
                Frame.opening(new Request.Stage(Request.Target.of(table), id, sequence), ArrowSchemas.forWrite(table));
        repeat(() -> {
            try (Call<Frame, Flight.PutResult> put =
                    connection.call(FlightMethods.putAsClient(), table.name(), () -> {})) {
                put.setRepeatable(true);
                put.send(opening);
                put.send(batch);
                put.finishSending();
                if (put.take() == null) {
                    throw new ForebayException(
                            ErrorCode.INTERNAL, "The server did not answer a batch of transaction " + id);
                }
                // Lets the call end by itself, which is cheaper than cancelling it.
                return put.take() == null;
            }
        });
    }

    TableDefinition addFields(TableDefinition table, List<TableSpec.ColumnSpec> columns) {
        return NewFields.add(connection, table, columns);
    }

    void prepare(TransactionId id, Map<TableId, Integer> batches) {
        decide(TransactionActions.PREPARE, TransactionActions.prepare(id, batches), id, "prepared");
    }

    void commit(TransactionId id) {
        decide(TransactionActions.COMMIT, TransactionActions.about(id), id, "committed");
    }

    void abort(TransactionId id) {
        decide(TransactionActions.ABORT, TransactionActions.about(id), id, "aborted");
    }

    /** One attempt, for a transaction that can never be committed, and so may as well time out. */
    void abandon(TransactionId id) {
        try {
            connection.act(TransactionActions.ABORT, TransactionActions.about(id));
        } catch (ForebayException failure) {
            LoggerFactory.getLogger(TransactionCalls.class).debug("Transaction {} is left to time out", id, failure);
        }
    }

    List<TransactionId> prepared(String name) {
        return repeat(() -> connection.act(TransactionActions.LIST_PREPARED, TransactionActions.named(name))).stream()
                .map(TransactionActions::idIn)
                .toList();
    }

    /** Once an answer may have been lost, only the master's own verdict counts as a failure. */
    private void decide(String action, JsonNode body, TransactionId id, String outcome) {
        AtomicInteger attempts = new AtomicInteger();
        try {
            repeat(() -> {
                attempts.incrementAndGet();
                return connection.actAtOneNode(action, body);
            });
        } catch (ForebayException failure) {
            boolean certain = switch (failure.code()) {
                case ABORTED, FENCED, ALREADY_COMMITTED, INVALID_ARGUMENT -> true;
                case CANCELLED -> false;
                default -> attempts.get() == 1 && failure.code().kind() == ErrorCode.Kind.USER;
            };
            throw certain
                    ? failure
                    : new ForebayException(
                            ErrorCode.OUTCOME_UNKNOWN,
                            "Transaction %s may or may not be %s; repeat the call to find out. %s"
                                    .formatted(id, outcome, failure.getMessage()),
                            failure);
        }
    }

    <T> T repeat(Supplier<T> call) {
        return new Backoff(connection.retryLimit()).repeat(call, ForebayException::isRetriable);
    }
}
