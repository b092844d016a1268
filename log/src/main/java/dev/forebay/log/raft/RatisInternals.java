package dev.forebay.log.raft;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;

/** What Ratis needs done and does not export. Every test of a replicated log runs all of it. */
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

    /** Has the replica's log store its votes through a {@link VoteFile}. */
    static void guardVotes(LogStateMachine machine) throws IOException {
        RaftServer.Division division = machine.division();
        ReplicaFolder folder = machine.folder();
        // Ratis stores a vote under this lock.
        synchronized (division) {
            RaftStorage storage = division.getRaftStorage();
            VoteFile votes = new VoteFile(
                    folder.disk(),
                    folder.segments().resolve("raft-meta"),
                    storage.getMetadataFile().getMetadata(),
                    failure -> machine.fail("write a vote in", failure));
            InvocationHandler guard = (proxy, method, arguments) ->
                    method.getName().equals("getMetadataFile") ? votes : method.invoke(storage, arguments);
            try {
                Field field = division.getRaftLog().getClass().getDeclaredField("storage");
                field.setAccessible(true);
                field.set(
                        division.getRaftLog(),
                        Proxy.newProxyInstance(
                                RaftStorage.class.getClassLoader(), new Class<?>[] {RaftStorage.class}, guard));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("This version of Ratis keeps a log's storage elsewhere", e);
            }
        }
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
