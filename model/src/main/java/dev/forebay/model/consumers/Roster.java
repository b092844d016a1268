package dev.forebay.model.consumers;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A group's members at one moment.
 *
 * @param protocolType empty if it has never had any
 * @param members the longest serving first
 * @param assignments by member; empty until the generation's leader has made them
 */
public record Roster(
        String group,
        GroupPhase phase,
        int generation,
        String protocolType,
        String protocol,
        String leader,
        List<GroupMember> members,
        Map<String, Opaque> assignments) {
    public Roster {
        members = List.copyOf(members);
        assignments = Map.copyOf(assignments);
    }

    public static Roster empty(String group) {
        return new Roster(group, GroupPhase.EMPTY, 0, "", "", "", List.of(), Map.of());
    }

    public Opaque assignmentOf(String member) {
        return assignments.getOrDefault(member, Opaque.EMPTY);
    }

    /** Refuses anyone but a member of this generation. */
    public void check(GroupCaller caller) {
        caller.checkIsMember(
                members.stream().anyMatch(member -> member.id().equals(caller.member())),
                members.stream()
                        .filter(member -> !member.instance().isEmpty()
                                && member.instance().equals(caller.instance()))
                        .map(GroupMember::id)
                        .findFirst());
        caller.checkGeneration(generation);
    }

    public Roster assigned(Map<String, Opaque> made) {
        return new Roster(group, GroupPhase.STABLE, generation, protocolType, protocol, leader, members, made);
    }

    /** The successor takes the old member's place, with its assignment and its lead. */
    public Roster replacing(String old, GroupMember successor) {
        Map<String, Opaque> moved = new HashMap<>(assignments);
        Optional.ofNullable(moved.remove(old)).ifPresent(assignment -> moved.put(successor.id(), assignment));
        return new Roster(
                group,
                phase,
                generation,
                protocolType,
                protocol,
                leader.equals(old) ? successor.id() : leader,
                members.stream()
                        .map(member -> member.id().equals(old) ? successor : member)
                        .toList(),
                moved);
    }

    public Roster without(Set<String> gone) {
        List<GroupMember> left =
                members.stream().filter(member -> !gone.contains(member.id())).toList();
        Map<String, Opaque> kept = new HashMap<>(assignments);
        kept.keySet().removeAll(gone);
        return left.isEmpty()
                ? new Roster(group, GroupPhase.EMPTY, generation, protocolType, "", "", left, kept)
                : new Roster(group, GroupPhase.JOINING, generation, protocolType, protocol, leader, left, kept);
    }

    /** With no members or assignments, for a list of all groups. */
    public Roster inBrief() {
        return new Roster(group, phase, generation, protocolType, protocol, leader, List.of(), Map.of());
    }
}
