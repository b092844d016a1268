package dev.forebay.log.raft;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/** A term in which this node was elected to lead a log. It may be over. */
record Term(int log, long number, LogStateMachine machine) {
    /** The present one, if this replica leads and has applied all that earlier leaders committed. */
    static Optional<Term> current(int log, LogStateMachine machine) {
        DivisionInfo info = machine.division().getInfo();
        return Optional.of(new Term(log, info.getCurrentTerm(), machine))
                .filter(term -> info.isLeaderReady() && term.seemsCurrent());
    }

    static ForebayException notLeading(int log) {
        return new ForebayException(ErrorCode.NOT_OWNER, "This node does not lead the replicated log " + log);
    }

    RaftServer.Division division() {
        return machine.division();
    }

    /** As far as this node knows, which after a pause or a partition is not far. */
    boolean seemsCurrent() {
        DivisionInfo info = division().getInfo();
        return info.isAlive()
                && info.isLeader()
                && info.getCurrentTerm() == number
                && machine.failure().isEmpty();
    }

    /** On return the proposal is in this replica's log, or never will be. The result is its index, once committed. */
    CompletableFuture<Long> propose(Proposal proposal, ClientId writer, long callId) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(writer)
                .setCallId(callId)
                .setServerId(division().getId())
                .setGroupId(division().getMemberId().getGroupId())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(proposal)
                .build();
        try {
            // The server would do the same on another thread, and might find a replica that was opened since.
            return ((RaftClientAsynchronousProtocol) division())
                    .submitClientRequestAsync(request)
                    .thenApply(Term::indexOf);
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static long indexOf(RaftClientReply reply) {
        if (!reply.isSuccess()) {
            throw new CompletionException(reply.getException());
        }
        return reply.getLogIndex();
    }
}
