package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Connection;
import dev.forebay.model.session.Throttle;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Holds one produce request to its tables' quotas, as a Kafka broker does: the request is stored, its answer names a time
 * to wait, and the connection begins nothing for that long.
 */
final class Throttling {
    private final Connection connection;
    private final boolean isAnswered;
    private long waitMillis;

    Throttling(Connection connection, boolean isAnswered) {
        this.connection = connection;
        this.isAnswered = isAnswered;
    }

    /** Refuses a table that is far in debt, or each new connection would get one more request past the quota. */
    void admit(TableDefinition table) {
        Optional<Throttle> throttle = connection.session().throttle(table);
        if (isAnswered && throttle.filter(Throttle::isLong).isPresent()) {
            owe(throttle.get());
            throw throttle.get().refusal(table.name());
        }
    }

    void count(TableDefinition table, VectorSchemaRoot batch) {
        connection.session().wrote(table, batch).ifPresent(this::owe);
    }

    /** Gives the length of the pause. It is cut short where a refusal can take over, so that a raised quota soon counts. */
    int pause() {
        int millis = (int) Math.min(waitMillis, isAnswered ? Throttle.LONGEST_WAIT.toMillis() : Integer.MAX_VALUE);
        if (millis > 0) {
            connection.pause(Duration.ofMillis(millis));
            connection.session().throttled(millis);
        }
        return millis;
    }

    private void owe(Throttle throttle) {
        waitMillis = Math.max(waitMillis, throttle.millis());
    }
}
