package dev.forebay.log.raft;

import java.util.function.Predicate;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Refuses two kinds of request that Ratis would take. One is meant for another id: a node that has lost its disk comes
 * back at the same address, and must not answer for what it was. The other is for a replica that is still reading its
 * files: to install a checkpoint then makes the opening fail.
 */
final class RequestGate implements ServerInterceptor {
    private final RaftPeerId self;
    private final Predicate<RaftGroupId> isOpen;

    RequestGate(RaftPeerId self, Predicate<RaftGroupId> isOpen) {
        this.self = self;
        this.isOpen = isOpen;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            @Override
            public void onMessage(Q message) {
                if (message instanceof AppendEntriesRequestProto append) {
                    check(append.getServerRequest());
                } else if (message instanceof RequestVoteRequestProto vote) {
                    check(vote.getServerRequest());
                } else if (message instanceof InstallSnapshotRequestProto install) {
                    check(install.getServerRequest());
                }
                super.onMessage(message);
            }
        };
    }

    /** gRPC ends a call that throws. */
    private void check(RaftRpcRequestProto request) {
        if (!request.getReplyId().equals(self.toByteString())
                || !isOpen.test(RaftGroupId.valueOf(request.getRaftGroupId().getId()))) {
            throw Status.UNAVAILABLE
                    .withDescription("That replica is not open here")
                    .asRuntimeException();
        }
    }
}
