package dev.forebay.gateway.kafka.admin;

import dev.forebay.gateway.kafka.topic.Broker;
import dev.forebay.gateway.kafka.topic.Brokers;
import dev.forebay.gateway.kafka.topic.Topics;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.ClusterService;
import dev.forebay.model.service.ClusterStatus;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * What the masters know of nodes and replicas. Clients need metadata most during a failover, when the masters may be
 * away, so no request waits long for them.
 */
public final class ClusterLayout {
    private static final Duration MAX_WAIT = Duration.ofSeconds(1);
    private static final Duration STATUS_LASTS = Duration.ofSeconds(2);

    private final Backend backend;
    private final Topics topics;
    private final Executor workers;
    private final AtomicInteger overdueQuestions = new AtomicInteger();
    private volatile Snapshot snapshot = new Snapshot(List.of(), List.of());
    private volatile long expiresNanos = System.nanoTime();

    public ClusterLayout(Backend backend, Topics topics, Executor workers) {
        this.backend = backend;
        this.topics = topics;
        this.workers = workers;
    }

    /** Brings this node's knowledge up to date. False if the masters did not answer in time. */
    @SuppressWarnings("FutureReturnValueIgnored")
    boolean refresh() {
        Optional<ClusterService> cluster = backend.cluster();
        if (cluster.isEmpty()) {
            return true;
        }
        if (overdueQuestions.get() > 0) {
            return false;
        }
        CompletableFuture<Boolean> asked = CompletableFuture.runAsync(() -> ask(cluster.get()), workers)
                .handle((done, failure) -> failure == null);
        boolean answered = asked.copy()
                .completeOnTimeout(false, MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        if (!answered) {
            overdueQuestions.incrementAndGet();
            asked.thenRun(overdueQuestions::decrementAndGet);
        }
        return answered;
    }

    Snapshot snapshot() {
        return snapshot;
    }

    /** A node that has yet to hear from the masters would describe an empty cluster. */
    boolean isUnknown() {
        return backend.cluster().isPresent()
                && backend.routes(List.of()).nodes().isEmpty();
    }

    private void ask(ClusterService cluster) {
        topics.catchUp();
        if (System.nanoTime() - expiresNanos >= 0) {
            ClusterStatus status = cluster.status();
            snapshot = new Snapshot(status.nodes(), status.groups());
            expiresNanos = System.nanoTime() + STATUS_LASTS.toNanos();
        }
    }

    /** The ids of the brokers that hold a table, and of those that are in step. Both begin with its leader. */
    record Replicas(List<Integer> all, List<Integer> inStep) {}

    /** The cluster at one time. It is empty for a single node. */
    static final class Snapshot {
        private final Set<Broker> down = new HashSet<>();
        private final Map<Broker, String> zones = new HashMap<>();
        private final Map<String, Replicas> byTable = new HashMap<>();
        private final Map<Integer, Replicas> byLeader = new HashMap<>();

        private Snapshot(List<ClusterStatus.NodeStatus> nodes, List<ClusterStatus.GroupStatus> groups) {
            for (ClusterStatus.NodeStatus node : nodes) {
                if (node.state() == ClusterStatus.State.DOWN || node.state() == ClusterStatus.State.DRAINED) {
                    down.add(brokerAt(node.address()));
                }
                if (node.state() != ClusterStatus.State.REPLACED && !node.zone().isEmpty()) {
                    zones.put(brokerAt(node.address()), node.zone());
                }
            }
            for (ClusterStatus.GroupStatus group : groups) {
                String owner = group.owner();
                if (owner != null) {
                    Replicas replicas = new Replicas(ids(owner, group.replicas()), ids(owner, group.inStep()));
                    byLeader.putIfAbsent(replicas.all().get(0), replicas);
                    group.tables().forEach(table -> byTable.put(table, replicas));
                }
            }
        }

        boolean isDown(Broker broker) {
            return down.contains(broker);
        }

        Optional<String> zoneOf(Broker broker) {
            return Optional.ofNullable(zones.get(broker));
        }

        /** A table that is newer than the snapshot, or has moved since, is taken to be with the leader's others. */
        Replicas replicasOf(TableName table, Broker leader) {
            Replicas listed = byTable.get(table.toString());
            List<Integer> alone = List.of(leader.id());
            return listed != null && listed.all().get(0) == leader.id()
                    ? listed
                    : byLeader.getOrDefault(leader.id(), new Replicas(alone, alone));
        }

        private static List<Integer> ids(String first, List<String> addresses) {
            return Stream.concat(Stream.of(first), addresses.stream())
                    .map(address -> brokerAt(address).id())
                    .distinct()
                    .toList();
        }

        private static Broker brokerAt(String address) {
            return Brokers.at(NodeAddress.parse(address));
        }
    }
}
