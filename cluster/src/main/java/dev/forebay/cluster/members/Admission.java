package dev.forebay.cluster.members;

import dev.forebay.cluster.balance.Situation;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Member;
import dev.forebay.master.topology.Role;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import java.util.List;
import java.util.Set;

/** Why the leading master refuses a node that wants to join, or to be drained. */
final class Admission {
    private Admission() {}

    /** @param voters the ids of the replicas of the masters' log */
    static void checkJoin(ClusterMap map, Set<String> voters, MemberCalls.Application application) {
        if (map.clusterId().isEmpty()) {
            return;
        }
        Member member = application.member();
        if (!application.clusterId().equals(map.clusterId())) {
            throw refusal("This node's data folder belongs to cluster %s, and the masters to cluster %s"
                    .formatted(application.clusterId(), map.clusterId()));
        }
        if (!application.warehouse().equals(map.warehouse())) {
            throw refusal("This node has the warehouse %s, but the cluster has %s"
                    .formatted(application.warehouse(), map.warehouse()));
        }
        Member known = map.members().get(member.id());
        if (known == null) {
            return;
        }
        if (known.superseded()) {
            throw refusal("A node with another data folder has replaced this one at %s. Give this one an empty folder"
                    .formatted(known.address()));
        }
        if (!known.address().equals(member.address())) {
            throw moved(known.address(), member.address());
        }
        if (voters.contains(member.id()) && !member.roles().contains(Role.MASTER)) {
            throw refusal("This node is a master. Keep it in --masters, or drain it first");
        }
        if (map.needs(member.id()) && !member.roles().contains(Role.TABLE_SERVER)) {
            throw refusal("This node holds replicas. Keep its table-server role, or drain it first");
        }
    }

    static void checkDrain(Situation situation, Member member) {
        List<Member> others = situation.map().members().values().stream()
                .filter(other ->
                        !other.id().equals(member.id()) && situation.live().contains(other.id()))
                .toList();
        if (member.servesAsMaster() && others.stream().noneMatch(Member::servesAsMaster)) {
            throw refusal("%s cannot be drained, since no other master is up".formatted(member.address()));
        }
        if (member.takesReplicas() && others.stream().noneMatch(Member::takesReplicas)) {
            throw refusal("%s cannot be drained, since no other table server is up".formatted(member.address()));
        }
    }

    static Member memberAt(ClusterMap map, NodeAddress address) {
        return map.memberAt(address)
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "The cluster has no node %s. Its nodes are %s"
                                .formatted(
                                        address,
                                        map.members().values().stream()
                                                .map(member -> member.address().toString())
                                                .distinct()
                                                .sorted()
                                                .toList())));
    }

    static ForebayException moved(NodeAddress was, NodeAddress now) {
        return refusal(
                "This data folder belongs to the node at %s, not %s. Start it at that address, or start a node with an empty folder and drain the old one"
                        .formatted(was, now));
    }

    private static ForebayException refusal(String message) {
        return new ForebayException(ErrorCode.INVALID_ARGUMENT, message);
    }
}
