package dev.forebay.cluster.members;

import dev.forebay.cluster.decisions.Masters;
import dev.forebay.model.service.ClusterService;
import dev.forebay.model.service.ClusterStatus;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.List;

/** Passes an operator's requests to the leading master. */
final class LeaderService implements ClusterService {
    private static final Duration LONGEST_ANSWER = Duration.ofSeconds(15);
    private static final Duration LONGEST_MOVES = Duration.ofMinutes(5);

    private final Masters masters;

    LeaderService(Masters masters) {
        this.masters = masters;
    }

    @Override
    public ClusterStatus status() {
        return masters.callRepeatable(MemberCalls.STATUS, new MemberCalls.Nothing(), LONGEST_ANSWER);
    }

    @Override
    public void drain(NodeAddress node, boolean undo) {
        masters.callRepeatable(MemberCalls.DRAIN, new MemberCalls.Drain(node, undo), LONGEST_ANSWER);
    }

    @Override
    public List<Moved> rebalance() {
        requireLeader();
        return masters.call(MemberCalls.REBALANCE, new MemberCalls.Nothing(), LONGEST_MOVES)
                .moves();
    }

    @Override
    public Moved move(TableName table, NodeAddress node) {
        requireLeader();
        return masters.callRepeatable(MemberCalls.MOVE, new MemberCalls.MoveTo(table, node), LONGEST_MOVES);
    }

    /** Without one, a call would use up all the time that moves are given. */
    private void requireLeader() {
        if (masters.leader().isEmpty()) {
            status();
        }
    }
}
