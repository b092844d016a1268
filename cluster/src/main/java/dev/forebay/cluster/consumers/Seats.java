package dev.forebay.cluster.consumers;

import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The members that one group has now, whether or not they are in its generation yet. */
final class Seats {
    private final String group;
    private final Map<String, Seat> byId = new LinkedHashMap<>();
    private final Map<String, String> idsByInstance = new HashMap<>();
    private long weightBytes;

    /** One member, and how far it has come. */
    static final class Seat {
        final GroupMember member;
        long heardMillis;

        /** For the generation that is being formed, or else for the present one. */
        boolean joined;

        boolean hasAssignment;

        Seat(GroupMember member, long nowMillis) {
            this.member = member;
            heardMillis = nowMillis;
        }

        boolean isStatic() {
            return !member.instance().isEmpty();
        }
    }

    Seats(String group) {
        this.group = group;
    }

    Collection<Seat> all() {
        return byId.values();
    }

    List<GroupMember> members() {
        return all().stream().map(seat -> seat.member).toList();
    }

    List<String> ids(Predicate<Seat> which) {
        return all().stream().filter(which).map(seat -> seat.member.id()).toList();
    }

    long weightBytes() {
        return weightBytes;
    }

    Optional<Seat> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    Optional<Seat> holderOf(String instance) {
        return Optional.ofNullable(idsByInstance.get(instance)).flatMap(this::find);
    }

    /** Refuses one that is no member. */
    Seat of(GroupCaller caller) {
        Optional<Seat> seat = find(caller.member());
        caller.checkIsMember(seat.isPresent(), Optional.ofNullable(idsByInstance.get(caller.instance())));
        return seat.orElseThrow();
    }

    /** One that is here already keeps its place in the order. */
    void put(Seat seat) {
        Optional.ofNullable(byId.put(seat.member.id(), seat)).ifPresent(this::release);
        weightBytes += seat.member.weightBytes();
        if (seat.isStatic()) {
            idsByInstance.put(seat.member.instance(), seat.member.id());
        }
    }

    void remove(String id) {
        Optional.ofNullable(byId.remove(id)).ifPresent(this::release);
    }

    /** Refuses a member that the others could not work with. It would take the place of {@code predecessor}. */
    void checkFits(Join join, String protocolType, Optional<Seat> predecessor) {
        List<GroupMember> others = all().stream()
                .filter(seat -> !predecessor.equals(Optional.of(seat)))
                .map(seat -> seat.member)
                .toList();
        if (others.size() >= GroupLimits.MAX_MEMBERS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Group '%s' has %d members, which is the limit".formatted(group, GroupLimits.MAX_MEMBERS));
        }
        if (others.isEmpty()) {
            return;
        }
        List<String> shared = sharedProtocols(others);
        if (!join.protocolType().equals(protocolType)
                || shared.stream()
                        .allMatch(name -> join.member().subscription(name).isEmpty())) {
            throw new ForebayException(
                    ErrorCode.INCOMPATIBLE_MEMBER,
                    "The members of group '%s' are of type '%s' and share the protocols %s; this one is of type '%s' and knows %s"
                            .formatted(
                                    group,
                                    protocolType,
                                    shared,
                                    join.protocolType(),
                                    sharedProtocols(List.of(join.member()))));
        }
    }

    /** Of those that all know, the one that most members prefer. A tie goes to the longest serving. */
    String chooseProtocol() {
        List<GroupMember> members = members();
        List<String> shared = sharedProtocols(members);
        int[] votes = new int[shared.size()];
        for (GroupMember member : members) {
            votes[
                    member.protocols().stream()
                            .mapToInt(protocol -> shared.indexOf(protocol.name()))
                            .filter(index -> index >= 0)
                            .findFirst()
                            .orElseThrow()]++;
        }
        int best = 0;
        for (int nth = 1; nth < votes.length; nth++) {
            best = votes[nth] > votes[best] ? nth : best;
        }
        return shared.get(best);
    }

    private static List<String> sharedProtocols(List<GroupMember> members) {
        return members.get(0).protocols().stream()
                .map(GroupMember.Protocol::name)
                .filter(name -> members.stream()
                        .allMatch(member -> member.subscription(name).isPresent()))
                .toList();
    }

    private void release(Seat seat) {
        weightBytes -= seat.member.weightBytes();
        idsByInstance.remove(seat.member.instance(), seat.member.id());
    }
}
