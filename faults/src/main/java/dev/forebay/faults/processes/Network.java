package dev.forebay.faults.processes;

import dev.forebay.model.service.NodeAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The wires between the nodes. All nodes are called {@value #NAME}, and differ by port. Each JVM's own hosts file gives
 * that name a loopback address of its own, where relays lead to the nodes and nowhere else. A cut holds bytes back, as
 * lost packets do, and they arrive late when it is mended.
 */
public final class Network implements AutoCloseable {
    static final String NAME = "forebay-node";

    private record Wire(int from, int to) {}

    private final List<ServerSocket> relays = new ArrayList<>();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Wire> cut = new HashSet<>();
    private long heldBytes;

    Network(List<NodeAddress> nodes) throws IOException {
        for (int from = 0; from < nodes.size(); from++) {
            for (int to = 0; to < nodes.size(); to++) {
                NodeAddress target = nodes.get(to);
                for (int port : List.of(target.workerPort(), target.logPort(), target.peerPort())) {
                    ServerSocket relay = new ServerSocket(port, 128, InetAddress.getAllByName(relayHost(from))[0]);
                    Wire wire = new Wire(from, to);
                    relays.add(relay);
                    Waiting.inBackground("relay-" + port, () -> accept(relay, wire));
                }
            }
        }
    }

    /** The node's hosts file. It stands in for all name services, so it must also have the machine's own name. */
    static List<String> hostsOf(int node) throws IOException {
        String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        return List.of(relayHost(node) + " " + NAME, "127.0.0.1 localhost " + machine);
    }

    /** Holds what {@code from} sends to {@code to}, whichever of them opened the connection. */
    public synchronized void cut(int from, int to) {
        cut.add(new Wire(from, to));
    }

    /** How much has run into a cut since the last {@link #mend}. */
    public synchronized long heldBytes() {
        return heldBytes;
    }

    public synchronized void mend() {
        cut.clear();
        heldBytes = 0;
        notifyAll();
    }

    @Override
    public void close() throws IOException {
        for (ServerSocket relay : relays) {
            relay.close();
        }
        for (Socket socket : sockets) {
            socket.close();
        }
        mend();
    }

    private static String relayHost(int node) {
        return "127.0.2." + (node + 1);
    }

    private void accept(ServerSocket relay, Wire wire) {
        try {
            while (true) {
                Socket caller = relay.accept();
                Waiting.inBackground("wire-out", () -> connect(caller, wire));
            }
        } catch (IOException closed) {
            // The run is over.
        }
    }

    private void connect(Socket caller, Wire wire) {
        Wire back = new Wire(wire.to(), wire.from());
        sockets.add(caller);
        try (caller) {
            // A handshake takes a packet each way.
            awaitOpen(wire, 1);
            awaitOpen(back, 1);
            try (Socket callee = new Socket(InetAddress.getLoopbackAddress(), caller.getLocalPort())) {
                caller.setTcpNoDelay(true);
                callee.setTcpNoDelay(true);
                Waiting.inBackground("wire-back", () -> carry(callee, caller, back));
                carry(caller, callee, wire);
            }
        } catch (IOException | InterruptedException gone) {
            // The caller sees its connection close.
        } finally {
            sockets.remove(caller);
        }
    }

    private void carry(Socket source, Socket target, Wire wire) {
        byte[] buffer = new byte[32 << 10];
        try (source;
                target) {
            for (int count = 0; count >= 0; count = source.getInputStream().read(buffer)) {
                awaitOpen(wire, count);
                target.getOutputStream().write(buffer, 0, count);
            }
            // The news that a connection has ended does not cross a cut either.
            awaitOpen(wire, 0);
        } catch (IOException | InterruptedException gone) {
            // Both ends are closed.
        }
    }

    private synchronized void awaitOpen(Wire wire, int bytes) throws InterruptedException {
        if (cut.contains(wire)) {
            heldBytes += bytes;
        }
        while (cut.contains(wire)) {
            wait();
        }
    }
}
