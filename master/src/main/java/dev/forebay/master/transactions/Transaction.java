package dev.forebay.master.transactions;

import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.UUID;

/**
 * A transaction that is open or prepared.
 *
 * @param tables known once it is prepared
 */
public record Transaction(
        TransactionId id, String name, UUID writer, boolean prepared, List<TableId> tables, long deadlineMicros) {}
