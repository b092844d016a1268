package dev.forebay.master.transactions;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A decision about transactions. Each brings its time along, since the master's state reads no clock. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface TransactionChange {
    /** As {@code TransactionService.begin}. The decision's number becomes the transaction's. */
    record Begin(String name, UUID writer, boolean resumes, long nonce, long nowMicros, long timeoutMicros)
            implements TransactionChange {}

    /** Holds if the transaction is open and all its tables are live. */
    record Prepare(TransactionId id, List<TableId> tables, long nowMicros) implements TransactionChange {}

    /** Holds if the transaction is prepared. Each table applies its commits in the order of these decisions. */
    record Commit(TransactionId id, long nowMicros) implements TransactionChange {}

    /** Holds if the transaction is open or prepared. */
    record Abort(TransactionId id, long nowMicros) implements TransactionChange {}

    /** Aborts the transactions that are past their deadlines, and forgets old outcomes. */
    record Expire(long nowMicros) implements TransactionChange {}

    /** About a transactional producer. A spare id takes the place of one whose epochs are used up. */
    sealed interface OfProducer extends TransactionChange {}

    /** As {@code Producers.register}. */
    record Register(String name, @Nullable NamedProducer previous, long spareId, long timeoutMicros, long nowMicros)
            implements OfProducer {}

    /** As {@code Producers.enlist}. If it begins a transaction, the decision's number becomes that one's. */
    record Enlist(NamedProducer producer, List<TableId> tables, long nonce, long nowMicros) implements OfProducer {}

    /**
     * As {@code Producers.end}. Holds if {@code transaction} is still the producer's open one.
     *
     * @param tables those that hold rows to commit
     */
    record End(
            NamedProducer producer,
            @Nullable TransactionId transaction,
            boolean commits,
            List<TableId> tables,
            boolean renews,
            long spareId,
            long nowMicros)
            implements OfProducer {}

    /** These tables durably hold every commit up to the decision with this number. */
    record Applied(List<TableId> tables, long through) implements TransactionChange {}
}
