package dev.forebay.presto;

import com.facebook.presto.spi.ConnectorPlanOptimizer;
import com.facebook.presto.spi.FixedSplitSource;
import com.facebook.presto.spi.connector.Connector;
import com.facebook.presto.spi.connector.ConnectorCommitHandle;
import com.facebook.presto.spi.connector.ConnectorPageSourceProvider;
import com.facebook.presto.spi.connector.ConnectorPlanOptimizerProvider;
import com.facebook.presto.spi.connector.ConnectorSplitManager;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.connector.EmptyConnectorCommitHandle;
import com.facebook.presto.spi.transaction.IsolationLevel;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.split.FileAccess;
import dev.forebay.model.plan.Split;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** One catalog, on the coordinator or on a worker. It only reads. */
final class ForebayConnector implements Connector {
    private final ForebayClient client;
    private final FileAccess files;
    private final PrestoTypes types;
    private final Map<ConnectorTransactionHandle, ForebayMetadata> transactions = new ConcurrentHashMap<>();

    ForebayConnector(ForebayClient client, FileAccess files, PrestoTypes types) {
        this.client = client;
        this.files = files;
        this.types = types;
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolationLevel, boolean readOnly) {
        IsolationLevel.checkConnectorSupports(IsolationLevel.READ_COMMITTED, isolationLevel);
        TransactionRef transaction = new TransactionRef(UUID.randomUUID());
        transactions.put(transaction, new ForebayMetadata(client, types));
        return transaction;
    }

    @Override
    public ForebayMetadata getMetadata(ConnectorTransactionHandle transaction) {
        ForebayMetadata metadata = transactions.get(transaction);
        if (metadata == null) {
            throw ForebayMetadata.ended();
        }
        return metadata;
    }

    @Override
    public ConnectorCommitHandle commit(ConnectorTransactionHandle transaction) {
        rollback(transaction);
        return EmptyConnectorCommitHandle.INSTANCE;
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction) {
        ForebayMetadata metadata = transactions.remove(transaction);
        if (metadata != null) {
            metadata.endTransaction();
        }
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return (transaction, session, layout, scheduling) -> Failures.translated(() -> {
            List<Split> splits = getMetadata(transaction).query(session).plan((Scan) layout);
            return new FixedSplitSource(splits.stream().map(ScanSplit::of).toList());
        });
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider() {
        return new SplitPages.Provider(client.plans(), files, types);
    }

    @Override
    public ConnectorPlanOptimizerProvider getConnectorPlanOptimizerProvider() {
        return new ConnectorPlanOptimizerProvider() {
            @Override
            public Set<ConnectorPlanOptimizer> getLogicalPlanOptimizers() {
                return Set.of();
            }

            @Override
            public Set<ConnectorPlanOptimizer> getPhysicalPlanOptimizers() {
                return Set.of(new ScanNarrowing());
            }
        };
    }

    @Override
    public void shutdown() {
        List.copyOf(transactions.keySet()).forEach(this::rollback);
        client.close();
    }
}
