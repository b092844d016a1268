package dev.forebay.cluster.members;

import static java.util.Objects.requireNonNull;

import dev.forebay.cluster.balance.MasterPlans;
import dev.forebay.log.Replica;
import dev.forebay.log.ReplicatedLogs;
import dev.forebay.log.ReplicatedLogs.Status;
import dev.forebay.master.state.Decision;
import dev.forebay.master.topology.ClusterChange;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Group;
import dev.forebay.master.topology.Member;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes this node's replicas, and the logs that it leads, what the map says. */
final class ReplicaKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaKeeper.class);
    private static final Duration LONGEST_ANSWER = Duration.ofSeconds(1);
    private static final Duration REST_AFTER_HANDOVER = Duration.ofSeconds(2);

    private final String self;
    private final Membership.Links links;
    private final ReplicatedLogs logs;
    private final Errands errands;
    private final Map<Integer, Status> deleting = new ConcurrentHashMap<>();

    ReplicaKeeper(String self, Membership.Links links, Errands errands) {
        this.self = self;
        this.links = links;
        this.logs = links.logs();
        this.errands = errands;
    }

    /** Only one thread calls this, and only after this node's copy of the map has been brought up to date once. */
    void tend(MemberCalls.MasterReplica masterReplica) {
        ClusterMap map = links.decisions().state().cluster();
        Map<Integer, Status> statuses = logs.statuses();
        for (Group group : map.groups().values()) {
            Status status = statuses.get(group.id());
            if (status != null && leads(status)) {
                errands.start("arrange group " + group.id(), () -> arrange(group, status));
            }
        }
        if (masterReplica == MemberCalls.MasterReplica.HOLD && !statuses.containsKey(MasterPlans.LOG)) {
            logs.create(MasterPlans.LOG, List.of());
        }
        for (Group group : map.groups().values()) {
            if (group.replicas().contains(self) && !statuses.containsKey(group.id())) {
                logs.create(group.id(), replicas(map, group.founders()));
            }
        }
        for (int log : statuses.keySet()) {
            if (isSpare(map, log, masterReplica)
                    && isSpare(links.decisions().sync().cluster(), log, masterReplica)) {
                deleting.put(log, requireNonNull(statuses.get(log)));
                try {
                    logs.delete(log);
                } finally {
                    deleting.remove(log);
                }
                LOG.info("Deleted this node's replica of log {}", log);
            }
        }
    }

    /** A replica counts until it is wholly deleted, or the leader might add this node again while the old one still answers. */
    Map<Integer, Status> held() {
        Map<Integer, Status> held = new HashMap<>(logs.statuses());
        held.putAll(deleting);
        return held;
    }

    /** Gives each log that this node leads to another replica, if one is in step. */
    void handOverAll(Duration maxWait) {
        ClusterMap map = links.decisions().state().cluster();
        long deadlineNanos = System.nanoTime() + maxWait.toNanos();
        // The masters' log goes first, since the new owners of the groups need a leading master.
        new TreeMap<>(logs.statuses()).forEach((log, status) -> {
            try {
                if (leads(status) && deadlineNanos - System.nanoTime() > 0) {
                    handOver(log, status, map.group(log).map(Group::replicas).orElse(List.copyOf(status.inStep())));
                }
            } catch (ForebayException failure) {
                LOG.info("Log {} will elect its next leader: {}", log, failure.getMessage());
            }
        });
    }

    /** To the first of the candidates that is in step and willing. False if there is none. */
    boolean handOver(int log, Status status, List<String> candidates) {
        ClusterMap map = links.decisions().state().cluster();
        Optional<String> heir = candidates.stream()
                .filter(id -> !id.equals(self)
                        && status.inStep().contains(id)
                        && map.member(id).filter(this::willLead).isPresent())
                .findFirst();
        heir.ifPresent(id -> logs.handOver(log, id));
        return heir.isPresent();
    }

    private boolean isSpare(ClusterMap map, int log, MemberCalls.MasterReplica masterReplica) {
        if (log == MasterPlans.LOG) {
            return masterReplica == MemberCalls.MasterReplica.DELETE
                    && map.member(self)
                            .filter(member -> !member.servesAsMaster())
                            .isPresent();
        }
        return log < map.nextGroup()
                && map.group(log).filter(group -> group.needs(self)).isEmpty();
    }

    private void arrange(Group seen, Status status) {
        Set<String> voters = MasterPlans.idsOf(status.replicas());
        if (!seen.retiring().isEmpty() || !voters.equals(Set.copyOf(seen.replicas()))) {
            ClusterMap map = links.decisions().sync().cluster();
            map.group(seen.id()).ifPresent(group -> changeReplicas(map, group, status));
        } else if (voters.contains(seen.home()) && handOver(seen.id(), status, List.of(seen.home()))) {
            errands.pause(REST_AFTER_HANDOVER);
        }
    }

    private void changeReplicas(ClusterMap map, Group group, Status status) {
        if (group.replicas().contains(self)) {
            logs.setReplicas(group.id(), replicas(map, group.replicas()));
            if (!group.retiring().isEmpty()) {
                links.decisions()
                        .decide(new Decision.OfCluster(new ClusterChange.SettleGroup(group.id(), group.replicas())));
            }
        } else if (!handOver(group.id(), status, group.replicas())
                && !MasterPlans.idsOf(status.replicas()).containsAll(group.replicas())) {
            // No planned replica can lead yet, so they enter before this one leaves.
            logs.setReplicas(
                    group.id(),
                    replicas(
                            map,
                            Stream.concat(group.replicas().stream(), Stream.of(self))
                                    .toList()));
        }
    }

    /** A node that is stopping, or cannot reach the masters to claim a group, says no. */
    private boolean willLead(Member member) {
        try {
            return links.peers()
                    .call(member.address(), MemberCalls.WILL_LEAD, new MemberCalls.Nothing(), LONGEST_ANSWER);
        } catch (ForebayException silent) {
            return false;
        }
    }

    private boolean leads(Status status) {
        return status.leader().filter(self::equals).isPresent();
    }

    private static List<Replica> replicas(ClusterMap map, List<String> members) {
        return members.stream()
                .map(id -> MasterPlans.replicaOf(map.member(id).orElseThrow()))
                .toList();
    }
}
