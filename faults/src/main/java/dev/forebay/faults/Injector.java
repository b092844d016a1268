package dev.forebay.faults;

import dev.forebay.faults.history.History;
import dev.forebay.faults.history.Operation;
import dev.forebay.faults.history.Outcome;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.Cluster;
import dev.forebay.faults.processes.Network;
import dev.forebay.faults.processes.NodeProcess;
import dev.forebay.faults.processes.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Brings a fault about, keeps it until there is proof that it has bitten, and ends it. */
final class Injector {
    private static final int KILLED = 128 + 9;
    private static final String FLUSH_FAILURES = "forebay_flush_failures_total";

    private final Cluster cluster;
    private final History history;

    Injector(Cluster cluster, History history) {
        this.cluster = cluster;
        this.history = history;
    }

    /** Gives the proof. A killed node is still starting on return, so the next fault may overlap with its recovery. */
    String inflict(Fault fault) {
        return switch (fault.kind()) {
            case KILL -> kill(victim(fault), fault);
            case KILL_LEADING_MASTER -> kill(cluster.leadingMaster(), fault);
            case PAUSE -> pause(victim(fault), fault);
            case ISOLATE -> partition(victim(fault), true, true, fault);
            case ISOLATE_LEADING_MASTER -> partition(cluster.leadingMaster(), true, true, fault);
            case CUT_ONE_WAY -> partition(victim(fault), fault.millis() % 2 == 0, fault.millis() % 2 != 0, fault);
            case FILL_DISK -> fillDisk(victim(fault), fault);
            case STOP_STORAGE -> stopStorage(fault);
            case MOVE_TABLE -> move(fault);
        };
    }

    /** The first node that is ready, counting from the fault's pick. */
    private NodeProcess victim(Fault fault) {
        List<NodeProcess> nodes = cluster.nodes();
        AtomicInteger next = new AtomicInteger(fault.pick() - 1);
        Waiting.until(
                "a node to be ready",
                () -> nodes.get(next.incrementAndGet() % nodes.size()).isReady());
        return nodes.get(next.get() % nodes.size());
    }

    private static String kill(NodeProcess node, Fault fault) {
        int status = node.kill();
        if (status != KILLED) {
            throw new IllegalStateException(node + " had ended by itself, with status " + status);
        }
        Waiting.pause(fault.millis() / 2);
        node.startIfDead();
        return node + " ended with status " + status;
    }

    private static String pause(NodeProcess node, Fault fault) {
        node.freeze();
        try {
            Waiting.until(
                    node + " to fall silent",
                    () -> !node.http(Duration.ofMillis(fault.millis())).isReady());
            return "%s was silent for %d ms".formatted(node, fault.millis());
        } finally {
            node.thaw();
        }
    }

    private String partition(NodeProcess node, boolean outward, boolean inward, Fault fault) {
        Network network = cluster.network();
        for (NodeProcess other : cluster.nodes()) {
            if (outward && other.index() != node.index()) {
                network.cut(node.index(), other.index());
            }
            if (inward && other.index() != node.index()) {
                network.cut(other.index(), node.index());
            }
        }
        try {
            long since = history.now();
            Waiting.pause(fault.millis());
            Waiting.until("the cut to hold something back", () -> network.heldBytes() > 0);
            // With either direction cut no write can reach a majority and be heard of, unless it bypasses the relays.
            for (Operation operation : history.since(since)) {
                if (operation.client().equals("http@" + node) && operation.outcome() == Outcome.SUCCEEDED) {
                    throw new IllegalStateException(node + " acknowledged a write while it was cut off: " + operation);
                }
            }
            return "%d bytes %s %s were held back, and it acknowledged nothing"
                    .formatted(network.heldBytes(), !inward ? "from" : !outward ? "to" : "to and from", node);
        } finally {
            network.mend();
        }
    }

    /** A node may stop when it cannot write, and is then started again. */
    private String fillDisk(NodeProcess node, Fault fault) {
        long complaints = node.complaintsOfNoRoom();
        node.fillDisk();
        try {
            Waiting.pause(fault.millis());
            Waiting.until(node + " to fail a write", () -> node.complaintsOfNoRoom() > complaints);
        } finally {
            node.freeDisk();
        }
        String proof = "%s logged '%s'%s".formatted(node, NodeProcess.NO_ROOM, node.isAlive() ? "" : ", and stopped");
        node.startIfDead();
        return proof;
    }

    private String stopStorage(Fault fault) {
        List<Double> before = flushFailures();
        cluster.warehouse().stop();
        try {
            Waiting.pause(fault.millis());
            Waiting.until("a flush to fail", () -> {
                List<Double> now = flushFailures();
                return IntStream.range(0, now.size()).anyMatch(node -> now.get(node) > before.get(node));
            });
            return "a flush failed";
        } finally {
            cluster.warehouse().start();
        }
    }

    private List<Double> flushFailures() {
        return cluster.nodes().stream()
                .map(node -> node.http(Waiting.LIMIT).metric(FLUSH_FAILURES))
                .toList();
    }

    private String move(Fault fault) {
        List<NodeProcess> nodes = cluster.nodes();
        String table = Table.values()[fault.pick() % Table.values().length].toString();
        NodeProcess from = cluster.ownerOf(table);
        NodeProcess to = nodes.get((from.index() + 1 + fault.millis() % (nodes.size() - 1)) % nodes.size());
        cluster.awaitReady(to);
        Waiting.until(table + " to reach " + to, () -> {
            cluster.move(table, to);
            return cluster.ownerOf(table).index() == to.index();
        });
        return "%s went from %s to %s".formatted(table, from, to);
    }
}
