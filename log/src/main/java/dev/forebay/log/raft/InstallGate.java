package dev.forebay.log.raft;

import java.util.function.Predicate;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Refuses the leader's checkpoint for a replica that is still reading its files. Ratis would begin to install it, and
 * that makes the opening fail, each time anew for a replica that was away with a long log.
 */
final class InstallGate implements ServerInterceptor {
    private final Predicate<RaftGroupId> isOpen;

    InstallGate(Predicate<RaftGroupId> isOpen) {
        this.isOpen = isOpen;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            @Override
            public void onMessage(Q message) {
                if (message instanceof InstallSnapshotRequestProto install
                        && !isOpen.test(RaftGroupId.valueOf(
                                install.getServerRequest().getRaftGroupId().getId()))) {
                    // gRPC ends the call.
                    throw Status.UNAVAILABLE
                            .withDescription("The replica is not open")
                            .asRuntimeException();
                }
                super.onMessage(message);
            }
        };
    }
}
