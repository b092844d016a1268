package dev.forebay.model.service;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Writes to any tables that become readable together, or not at all. Every call may be repeated. One about a
 * transaction that was aborted gives {@code ABORTED} or {@code FENCED}, and about one that is not remembered {@code
 * NOT_FOUND}.
 */
public interface TransactionService {
    Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
    Duration MAX_TIMEOUT = Duration.ofHours(24);
    int MAX_NAME_CHARS = 200;
    int MAX_TABLES = 1000;

    /**
     * @param writer who uses the name. A new one aborts the open transactions of the one before it.
     * @param resumes whether this writer has had the name before; then it gets {@code FENCED} if another has it now
     * @param timeout within which the transaction must be prepared
     */
    TransactionId begin(String name, UUID writer, boolean resumes, Duration timeout);

    /**
     * Durably stages a batch, which is as {@link TableWrites} describes.
     *
     * @param sequence counts the transaction's batches for this table from 0; a repeat stores nothing
     */
    void write(TransactionId id, TableDefinition table, VectorSchemaRoot batch, int sequence);

    /**
     * After this, only an abort or the time limit of prepared transactions keeps a commit from succeeding.
     *
     * @param batches how many each table must hold. Rows for a table that is left out are dropped.
     */
    void prepare(TransactionId id, Map<TableId, Integer> batches);

    /** Commits a prepared transaction, and returns once all of it is readable. */
    void commit(TransactionId id);

    /** Gives {@code ALREADY_COMMITTED} if it is too late. */
    void abort(TransactionId id);

    /** Those of this name that wait for a commit or an abort, oldest first. */
    List<TransactionId> prepared(String name);
}
