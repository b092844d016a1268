package dev.forebay.master.topology;

import dev.forebay.model.service.NodeAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The members and the groups of a cluster. That of a single node is empty. */
public record ClusterMap(
        String clusterId, String warehouse, Map<String, Member> members, Map<Integer, Group> groups, int nextGroup) {
    public static final ClusterMap EMPTY = new ClusterMap("", "", Map.of(), Map.of(), Group.FIRST);

    public ClusterMap {
        members = Collections.unmodifiableMap(new TreeMap<>(members));
        groups = Collections.unmodifiableMap(new TreeMap<>(groups));
    }

    public Optional<Member> member(@Nullable String id) {
        return Optional.ofNullable(id).map(members::get);
    }

    public Optional<Group> group(int id) {
        return Optional.ofNullable(groups.get(id));
    }

    /** 0 until the group is claimed, as on a single node. */
    public long epochOf(int group) {
        return group(group).map(Group::epoch).orElse(0L);
    }

    public Optional<NodeAddress> ownerOf(int group) {
        return group(group).flatMap(found -> member(found.owner())).map(Member::address);
    }

    public boolean takesTables(int group) {
        return group(group).map(Group::takesTables).orElse(members.isEmpty() && group == Group.FIRST);
    }

    /** The member that is found at this address now. */
    public Optional<Member> memberAt(NodeAddress address) {
        return members.values().stream()
                .filter(member -> member.address().equals(address) && !member.superseded())
                .findFirst();
    }

    public Optional<Group> groupAtHome(String member) {
        return groups.values().stream()
                .filter(group -> group.home().equals(member))
                .findFirst();
    }

    /** Whether a group has the member as a replica or as its home. */
    public boolean needs(String member) {
        return groups.values().stream()
                .anyMatch(group -> group.needs(member) || group.home().equals(member));
    }

    /** Empty if the change's premises do not hold. {@code number} is the decision's. */
    public Optional<ClusterMap> apply(ClusterChange change, long number) {
        if (change instanceof ClusterChange.Register register) {
            return register(register);
        } else if (change instanceof ClusterChange.SetLeaving set) {
            return member(set.member()).map(member -> with(member.leaving(set.leaving())));
        } else if (change instanceof ClusterChange.RemoveMember remove) {
            return member(remove.member())
                    .filter(member -> !needs(member.id()))
                    .map(member ->
                            new ClusterMap(clusterId, warehouse, without(members, member.id()), groups, nextGroup));
        } else if (change instanceof ClusterChange.FoundGroup found) {
            List<String> founders = found.founders();
            return found.group() == nextGroup && members.keySet().containsAll(founders)
                    ? Optional.of(with(
                            new Group(nextGroup, founders, founders, List.of(), founders.get(0), null, 0, 0, true)))
                    : Optional.empty();
        } else if (change instanceof ClusterChange.PlanGroup plan) {
            return group(plan.group())
                    .filter(group -> !plan.replicas().isEmpty()
                            && members.keySet().containsAll(plan.replicas())
                            && members.containsKey(plan.home()))
                    .map(group -> with(group.planned(plan)));
        } else if (change instanceof ClusterChange.SettleGroup settle) {
            return group(settle.group())
                    .filter(group -> group.replicas().equals(settle.replicas()))
                    .map(group -> with(group.settled()));
        } else if (change instanceof ClusterChange.DissolveGroup dissolve) {
            return group(dissolve.group())
                    .filter(group -> !group.takesTables())
                    .map(group ->
                            new ClusterMap(clusterId, warehouse, members, without(groups, group.id()), nextGroup));
        }
        ClusterChange.Claim claim = (ClusterChange.Claim) change;
        return group(claim.group())
                .filter(group -> claim.term() >= group.term() && members.containsKey(claim.member()))
                .map(group -> with(group.claimed(claim, number)));
    }

    private Optional<ClusterMap> register(ClusterChange.Register register) {
        Member member = register.member();
        Optional<Member> known = member(member.id());
        if (known.filter(Member::superseded).isPresent()) {
            return Optional.empty();
        }
        ClusterMap named = clusterId.isEmpty()
                ? new ClusterMap(register.clusterId(), register.warehouse(), members, groups, nextGroup)
                : this;
        ClusterMap vacated = memberAt(member.address())
                .map(former -> named.with(former.supersede()))
                .orElse(named);
        return Optional.of(
                vacated.with(member.leaving(known.map(Member::leaving).orElse(false))));
    }

    private ClusterMap with(Member member) {
        Map<String, Member> next = new HashMap<>(members);
        next.put(member.id(), member);
        return new ClusterMap(clusterId, warehouse, next, groups, nextGroup);
    }

    private ClusterMap with(Group group) {
        Map<Integer, Group> next = new HashMap<>(groups);
        next.put(group.id(), group);
        return new ClusterMap(clusterId, warehouse, members, next, Math.max(nextGroup, group.id() + 1));
    }

    private static <K, V> Map<K, V> without(Map<K, V> map, K key) {
        Map<K, V> rest = new HashMap<>(map);
        rest.remove(key);
        return rest;
    }
}
