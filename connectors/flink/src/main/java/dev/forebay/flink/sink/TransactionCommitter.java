package dev.forebay.flink.sink;

import dev.forebay.client.ForebayClient;
import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import java.util.Collection;
import java.util.Comparator;
import org.apache.flink.api.connector.sink2.Committer;

/**
 * Commits the transactions of complete checkpoints, again after a restore. It never leaves one for later, since a later
 * transaction could then overtake it: a failure fails the task.
 */
final class TransactionCommitter implements Committer<TransactionId> {
    private final ForebayClient client;
    private final boolean assumeCommitted;

    TransactionCommitter(ForebayClient client, boolean assumeCommitted) {
        this.client = client;
        this.assumeCommitted = assumeCommitted;
    }

    @Override
    public void commit(Collection<CommitRequest<TransactionId>> requests) {
        requests.stream()
                .map(CommitRequest::getCommittable)
                .sorted(Comparator.comparingLong(TransactionId::number))
                .forEachOrdered(this::commitOne);
    }

    @Override
    public void close() {
        client.close();
    }

    private void commitOne(TransactionId id) {
        try {
            client.commitTransaction(id.toString());
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.NOT_FOUND) {
                throw failure;
            }
            if (!assumeCommitted) {
                throw new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "%s. If the job committed it before it stopped, restore with '%s' = 'true'"
                                .formatted(failure.getMessage(), ConnectorOptions.SINK_ASSUME_COMMITTED.key()),
                        failure);
            }
        }
    }
}
