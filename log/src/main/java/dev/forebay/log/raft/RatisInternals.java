package dev.forebay.log.raft;

import java.io.IOException;
import java.lang.reflect.Method;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;

/** Two calls that Ratis has, makes too seldom, and does not export. Every test of a replicated log runs both. */
final class RatisInternals {
    private static final Method EVICT =
            method("org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog", "checkAndEvictCache");
    private static final Method RECONNECT =
            method("org.apache.ratis.grpc.server.GrpcServerProtocolClient", "resetConnectBackoff");

    private RatisInternals() {}

    /**
     * While a follower is away, Ratis drops one file from the heap each time that it starts one, and never makes up for
     * a time that it missed.
     */
    static void trimCache(RaftServer.Division division) {
        invoke(EVICT, division.getRaftLog());
    }

    /** Only a leader cuts gRPC's back-off short, so a candidate might not dial a peer that is back for two minutes. */
    static void endBackoff(RaftServer server, RaftPeerId peer) throws IOException {
        invoke(
                RECONNECT,
                ((GrpcServicesImpl) server.getServerRpc()).getProxies().getProxy(peer));
    }

    private static Method method(String className, String name) {
        try {
            Method method = Class.forName(className).getDeclaredMethod(name);
            method.setAccessible(true);
            return method;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of Ratis has no " + className + "." + name, e);
        }
    }

    private static void invoke(Method method, Object target) {
        try {
            method.invoke(target);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Ratis failed in " + method.getName(), e);
        }
    }
}
