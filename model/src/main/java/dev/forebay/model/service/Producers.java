package dev.forebay.model.service;

import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Writers that address shards and number their rows, as Kafka's producers do. Any node takes the calls about a
 * transactional producer, and each may be repeated. They give {@code FENCED} to an epoch that is past, {@code NOT_FOUND}
 * for a name or an id that is not remembered, and {@code ABORTED} from a transaction's time-out until its producer has
 * aborted it too.
 */
public interface Producers {
    /** In place of an offset: the rows went to other shards, some were dropped, or they wait for a commit. */
    long NO_OFFSET = -1;

    int MAX_NAME_CHARS = 500;

    /**
     * Stores one batch atomically, as {@link TableWrites} describes, if this node owns the table; otherwise it gives
     * {@code NOT_OWNER}. The batches of one thread are stored in the order of its calls. A repeat stores nothing and gets
     * the first answer, a gap gives {@code OUT_OF_SEQUENCE}, and an epoch before the shard's latest {@code FENCED}.
     *
     * @param transaction as {@link #transactionOf} or {@link #enlist} gave it for this table, after the batch was sent
     * @return the offset of the first row, once the rows are durable, on a thread that must not be blocked
     */
    CompletableFuture<Long> produce(
            TableDefinition table, VectorSchemaRoot batch, BatchOrigin origin, @Nullable TransactionId transaction);

    /**
     * Gives a name its next epoch, aborts its open transaction, and waits until its last commit is readable.
     *
     * @param timeout for each of its transactions
     * @param previous what the caller had before, if it means to go on only while nobody has taken the name from it
     */
    NamedProducer register(String name, Duration timeout, @Nullable NamedProducer previous);

    /** Adds tables to the producer's transaction, and begins one if none is open. */
    TransactionId enlist(NamedProducer producer, List<TableId> tables);

    /** The producer's open transaction. Gives {@code INVALID_ARGUMENT} if it has none, or none with these tables. */
    TransactionId transactionOf(NamedProducer producer, List<TableId> tables);

    /**
     * Commits all that the open transaction holds and waits until that is readable, or aborts it.
     *
     * @param renews whether the producer moves on to its next epoch, so that no delayed call can reach a later transaction
     * @return the producer from now on
     */
    NamedProducer end(NamedProducer producer, boolean commits, boolean renews);

    /** An id for a new producer. Among 2<sup>63</sup>, chance does as well as a counter, and needs no decision. */
    static long newId() {
        UUID random = UUID.randomUUID();
        return (random.getMostSignificantBits() ^ random.getLeastSignificantBits()) >>> 1;
    }
}
