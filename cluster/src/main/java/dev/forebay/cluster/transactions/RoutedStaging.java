package dev.forebay.cluster.transactions;

import dev.forebay.cluster.owner.Owners;
import dev.forebay.cluster.owner.Routes;
import dev.forebay.cluster.peer.Conversation;
import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.Staging;
import java.time.Duration;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Stages each batch at its table's owner, and does so for other nodes. */
public final class RoutedStaging implements Staging {
    private static final String STAGE = "transactions.stage";
    private static final PeerCall<Count, Held> COUNT = new PeerCall<>("transactions.count", Count.class, Held.class);
    private static final Duration LONGEST_COUNT = Duration.ofSeconds(10);

    /** More than an owner makes a write wait. */
    private static final Duration LONGEST_STAGE = Duration.ofSeconds(100);

    private final Routes routes;
    private final Owners owners;
    private final Peers peers;

    record Batch(int group, long transaction, TableDefinition table, int sequence) {}

    record Staged() {}

    record Count(int group, long transaction, TableId table) {}

    record Held(int batches) {}

    public RoutedStaging(Routes routes, Owners owners, Peers peers) {
        this.routes = routes;
        this.owners = owners;
        this.peers = peers;
        peers.accept(STAGE, this::stageForPeer);
        peers.answer(COUNT, count -> new Held(at(count.group()).batches(count.transaction(), count.table())));
    }

    @Override
    public void stage(long transaction, TableDefinition table, VectorSchemaRoot batch, int sequence) {
        routes.toTable(
                table.id(),
                owner -> {
                    owner.tables().staging().stage(transaction, table, batch, sequence);
                    return new Staged();
                },
                (node, group) -> {
                    try (Conversation owner = peers.converse(node, STAGE)) {
                        owner.send(new Batch(group, transaction, table, sequence), batch);
                        return owner.receive(Staged.class, LONGEST_STAGE)
                                .orElseThrow(() -> new ForebayException(
                                        ErrorCode.OUTCOME_UNKNOWN,
                                        "The owner of table " + table.name() + " did not answer"));
                    }
                });
    }

    @Override
    public int batches(long transaction, TableId table) {
        return routes.toTable(
                table,
                owner -> owner.tables().staging().batches(transaction, table),
                (node, group) -> peers.call(node, COUNT, new Count(group, transaction, table), LONGEST_COUNT)
                        .batches());
    }

    private void stageForPeer(Conversation peer) {
        peer.receive(Batch.class, LONGEST_STAGE).ifPresent(batch -> {
            at(batch.group()).stage(batch.transaction(), batch.table(), peer.batch(), batch.sequence());
            peer.send(new Staged());
        });
    }

    private Staging at(int group) {
        return owners.get(group).tables().staging();
    }
}
