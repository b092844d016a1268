package dev.forebay.master.transactions;

import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the master knows of a transactional producer.
 *
 * @param registration tells which call registered it last
 * @param earlier what it was before its own call moved it on, so that a repeat of that call is not fenced
 * @param transaction its latest, if it has had one
 * @param tables those enlisted in the open transaction
 */
public record ProducerState(
        NamedProducer producer,
        long registration,
        @Nullable NamedProducer earlier,
        long timeoutMicros,
        Phase phase,
        @Nullable TransactionId transaction,
        List<TableId> tables) {

    /** As the producer sees its latest transaction. One that has timed out stays open. Stored by name. */
    public enum Phase {
        REGISTERED,
        OPEN,
        COMMITTED,
        ABORTED
    }

    ProducerState in(TransactionId id, List<TableId> enlisted) {
        return new ProducerState(producer, registration, null, timeoutMicros, Phase.OPEN, id, enlisted);
    }

    ProducerState ended(Phase how, NamedProducer next) {
        return new ProducerState(
                next,
                registration,
                next.equals(producer) ? null : producer,
                timeoutMicros,
                how,
                transaction,
                List.of());
    }

    public Optional<TransactionId> open() {
        return phase == Phase.OPEN ? Optional.ofNullable(transaction) : Optional.empty();
    }
}
