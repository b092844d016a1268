package dev.forebay.log.raft;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;

/**
 * Turns a follower's acknowledgement into a refusal in two cases in which it would not be true. Ratis checks the term
 * and appends in two steps, and may vote between them for a candidate that lacks the entries. And it acknowledges at
 * once the entries that it is sent again, although they may still wait for their sync. After a refusal the
 * leader sends them again.
 */
final class AppendReplyCheck implements ServerInterceptor {
    private final Function<RaftGroupId, Optional<RaftServer.Division>> divisions;

    AppendReplyCheck(Function<RaftGroupId, Optional<RaftServer.Division>> divisions) {
        this.divisions = divisions;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        // A stream belongs to one leader in one term. A reply names the follower's term from before the request.
        AtomicLong leaderTerm = new AtomicLong();
        ServerCall.Listener<Q> requests = next.startCall(
                new SimpleForwardingServerCall<>(call) {
                    @Override
                    @SuppressWarnings("unchecked") // R is the type that the message was just found to have.
                    public void sendMessage(R message) {
                        super.sendMessage(
                                message instanceof AppendEntriesReplyProto reply
                                        ? (R) checked(reply, leaderTerm.get())
                                        : message);
                    }
                },
                headers);
        return new SimpleForwardingServerCallListener<>(requests) {
            @Override
            public void onMessage(Q message) {
                if (message instanceof AppendEntriesRequestProto append) {
                    leaderTerm.set(append.getLeaderTerm());
                }
                super.onMessage(message);
            }
        };
    }

    AppendEntriesReplyProto checked(AppendEntriesReplyProto reply, long leaderTerm) {
        if (reply.getResult() != AppendResult.SUCCESS || reply.getIsHearbeat()) {
            return reply;
        }
        RaftGroupId group =
                RaftGroupId.valueOf(reply.getServerReply().getRaftGroupId().getId());
        return divisions
                        .apply(group)
                        .filter(division -> holds(reply, leaderTerm, division))
                        .isPresent()
                ? reply
                : reply.toBuilder()
                        .setServerReply(reply.getServerReply().toBuilder().setSuccess(false))
                        .setResult(AppendResult.INCONSISTENCY)
                        .setNextIndex(reply.getFollowerCommit() + 1)
                        .setMatchIndex(-1)
                        .build();
    }

    /** Votes are given under the division's lock, so every one after this takes the entries into account. */
    private static boolean holds(AppendEntriesReplyProto reply, long leaderTerm, RaftServer.Division division) {
        synchronized (division) {
            return division.getInfo().getCurrentTerm() == leaderTerm
                    && division.getRaftLog().getFlushIndex() >= reply.getMatchIndex();
        }
    }
}
