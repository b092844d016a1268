package dev.forebay.cluster.owner;

import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.master.state.Decisions;
import dev.forebay.tableserver.shard.Handover;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;

/** Takes handovers to other groups, and answers for those of this node. */
public final class PeerHandoffs implements Handoffs {
    private static final PeerCall<Delivery, Boolean> DELIVER =
            new PeerCall<>("move.deliver", Delivery.class, Boolean.class);
    private static final PeerCall<Integer, Boolean> SERVE = new PeerCall<>("move.serve", Integer.class, Boolean.class);
    private static final Duration MAX_WAIT = Duration.ofSeconds(10);

    private final Routes routes;
    private final Peers peers;
    private final Decisions decisions;

    record Delivery(int group, String handoverInBase64) {}

    public PeerHandoffs(Routes routes, Peers peers, Owners owners, Decisions decisions) {
        this.routes = routes;
        this.peers = peers;
        this.decisions = decisions;
        peers.answer(
                DELIVER,
                delivery -> receive(
                        owners.get(delivery.group()),
                        Handover.decode(ByteBuffer.wrap(Base64.getDecoder().decode(delivery.handoverInBase64())))));
        peers.answer(SERVE, group -> serve(owners.get(group)));
    }

    @Override
    public void deliver(int group, Handover handover) {
        routes.toGroup(
                group,
                owner -> receive(owner, handover),
                (node, unused) -> peers.call(
                        node,
                        DELIVER,
                        new Delivery(group, Base64.getEncoder().encodeToString(handover.encode())),
                        MAX_WAIT));
    }

    @Override
    public void awaitServing(int group) {
        routes.toGroup(group, this::serve, (node, unused) -> peers.call(node, SERVE, group, MAX_WAIT));
    }

    private static boolean receive(Owner owner, Handover handover) {
        owner.tables().transfers().receive(handover);
        return true;
    }

    private boolean serve(Owner owner) {
        decisions.sync();
        owner.serveArrivals();
        return true;
    }
}
