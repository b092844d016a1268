package dev.forebay.log.raft;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.ProtoUtils;

/**
 * Proves that no later leader had been elected at the time of a call, by asking a majority for their terms after it.
 * No clock takes part, so no pause can make it wrong. Ratis's own read index does not serve: it asks nobody while the
 * commit index stands still. Nor does its lease, since a follower gives a real vote however lately it heard the leader.
 */
final class TermCheck {
    private static final Duration LONGEST_ROUND = Duration.ofSeconds(3);
    /** At first only those are asked who answered the last round. */
    private static final Duration ASK_ALL_AFTER = Duration.ofMillis(20);

    private final Term term;
    private final Executor calls;
    private final Set<RaftPeerId> beingAsked = ConcurrentHashMap.newKeySet();
    private volatile Set<RaftPeerId> quickest = Set.of();

    // Guarded by this.
    private long started;
    private long finished;
    private long confirmed;

    TermCheck(Term term, Executor calls) {
        this.term = term;
        this.calls = calls;
    }

    /** Calls that come during a round share the next. */
    boolean confirm() throws InterruptedException {
        long round;
        synchronized (this) {
            round = started + 1;
            while (finished < round && started > finished) {
                wait();
            }
            if (finished >= round) {
                return confirmed >= round;
            }
            started = round;
        }
        boolean agreed = false;
        try {
            agreed = askMajority();
            return agreed;
        } finally {
            finish(round, agreed);
        }
    }

    private synchronized void finish(long round, boolean agreed) {
        finished = round;
        confirmed = agreed ? round : confirmed;
        notifyAll();
    }

    private boolean askMajority() {
        RaftConfiguration replicas = term.division().getRaftConf();
        Set<RaftPeerId> agreed = new HashSet<>(Set.of(term.division().getId()));
        BlockingQueue<RaftPeerId> answers = new LinkedBlockingQueue<>();
        long deadline = System.nanoTime() + LONGEST_ROUND.toNanos();
        boolean interrupted = false;
        boolean askAll = quickest.isEmpty();
        while (!isMajority(agreed, replicas) && term.seemsCurrent() && System.nanoTime() - deadline < 0) {
            for (RaftPeer peer : replicas.getAllPeers()) {
                RaftPeerId id = peer.getId();
                if (!agreed.contains(id) && (askAll || quickest.contains(id)) && beingAsked.add(id)) {
                    calls.execute(() -> ask(id, answers));
                }
            }
            try {
                Optional.ofNullable(answers.poll(ASK_ALL_AFTER.toMillis(), TimeUnit.MILLISECONDS))
                        .ifPresent(agreed::add);
            } catch (InterruptedException e) {
                // Other callers depend on this round.
                interrupted = true;
            }
            askAll = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        quickest = agreed;
        return isMajority(agreed, replicas) && term.seemsCurrent();
    }

    /** A pre-vote for an empty log is never granted and changes nothing, and its answer holds the term. */
    private void ask(RaftPeerId peer, Queue<RaftPeerId> answers) {
        RaftServer.Division division = term.division();
        RequestVoteRequestProto request = RequestVoteRequestProto.newBuilder()
                .setServerRequest(RaftRpcRequestProto.newBuilder()
                        .setRequestorId(division.getId().toByteString())
                        .setReplyId(peer.toByteString())
                        .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(
                                division.getMemberId().getGroupId())))
                .setCandidateTerm(term.number())
                .setPreVote(true)
                .build();
        boolean agrees;
        try {
            agrees =
                    division.getRaftServer().getServerRpc().requestVote(request).getTerm() == term.number();
        } catch (IOException | RuntimeException unreachable) {
            agrees = false;
        } finally {
            beingAsked.remove(peer);
        }
        if (agrees) {
            answers.add(peer);
        }
    }

    /** While the replicas change, of both the old and the new ones. */
    private static boolean isMajority(Set<RaftPeerId> agreed, RaftConfiguration replicas) {
        return Stream.of(replicas.getCurrentPeers(), replicas.getPreviousPeers())
                .allMatch(peers -> peers.isEmpty()
                        || 2
                                        * peers.stream()
                                                .map(RaftPeer::getId)
                                                .filter(agreed::contains)
                                                .count()
                                > peers.size());
    }
}
