package dev.forebay.cluster.members;

import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.topology.Member;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.session.SessionStatus;
import dev.forebay.model.session.Sessions;
import java.time.Duration;
import java.util.List;

/** Gathers the sessions of all of a cluster's nodes. One that does not answer is left out. */
public final class ClusterSessions {
    private static final PeerCall<Boolean, Listed> LIST = new PeerCall<>("sessions", Boolean.class, Listed.class);
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);

    private final Sessions own;
    private final NodeAddress self;
    private final Decisions decisions;
    private final Peers peers;

    record Listed(List<SessionStatus> sessions) {}

    public ClusterSessions(Sessions own, NodeAddress self, Decisions decisions, Peers peers) {
        this.own = own;
        this.self = self;
        this.decisions = decisions;
        this.peers = peers;
        peers.answer(LIST, unused -> new Listed(own.list(self.toString())));
    }

    public List<SessionStatus> list() {
        return decisions.state().cluster().members().values().stream()
                .map(Member::address)
                .distinct()
                .flatMap(node -> of(node).stream())
                .toList();
    }

    private List<SessionStatus> of(NodeAddress node) {
        if (node.equals(self)) {
            return own.list(self.toString());
        }
        try {
            return peers.call(node, LIST, true, MAX_WAIT).sessions();
        } catch (ForebayException failure) {
            if (!failure.isRetriable()) {
                throw failure;
            }
            return List.of();
        }
    }
}
