package dev.forebay.cluster.balance;

import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Member;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What plans are made from: the map, and what the members have reported. Members are named by their ids.
 *
 * @param live the members that send heartbeats
 * @param gone the members that have been silent for so long that they are replaced
 * @param held the logs of which each live member has a replica
 * @param settled the groups whose logs have just the planned replicas, with the live ones in step
 * @param occupied the groups that have a table or may get one
 */
public record Situation(
        ClusterMap map,
        Set<String> live,
        Set<String> gone,
        Map<String, Set<Integer>> held,
        Set<Integer> settled,
        Set<Integer> occupied) {
    /** Whether the member may keep the replicas that it has. */
    public boolean stays(String member) {
        return !gone.contains(member)
                && map.member(member).filter(Member::takesReplicas).isPresent();
    }

    /** The members that can be given replicas now. */
    public List<Member> servers() {
        return map.members().values().stream()
                .filter(member -> member.takesReplicas() && live.contains(member.id()))
                .toList();
    }

    public boolean holds(String member, int log) {
        return held.getOrDefault(member, Set.of()).contains(log);
    }

    public boolean hasLiveMajority(Collection<String> replicas) {
        return 2 * replicas.stream().filter(live::contains).count() > replicas.size();
    }

    public int replicasOn(String member) {
        return (int) map.groups().values().stream()
                .filter(group -> group.replicas().contains(member))
                .count();
    }

    public long zonesOf(Collection<String> members) {
        return members.stream()
                .flatMap(id -> map.member(id).stream())
                .map(Member::zone)
                .distinct()
                .count();
    }
}
