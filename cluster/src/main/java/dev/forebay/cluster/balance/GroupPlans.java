package dev.forebay.cluster.balance;

import dev.forebay.master.topology.ClusterChange;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Group;
import dev.forebay.master.topology.Member;
import dev.forebay.model.service.NodeAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The next step towards a group for each table server, with three replicas in as many zones as there are, spread evenly
 * over the servers. A step changes one replica at most, and only of a group that has a live majority before and after.
 */
public final class GroupPlans {
    public static final int REPLICAS = 3;

    private final Situation situation;
    private final ClusterMap map;

    private GroupPlans(Situation situation) {
        this.situation = situation;
        this.map = situation.map();
    }

    /** Empty if there is nothing to do until something else happens. */
    public static Optional<ClusterChange> next(Situation situation) {
        GroupPlans plans = new GroupPlans(situation);
        return plans.inAnyGroup(plans::findHome)
                .or(plans::found)
                .or(() -> plans.inAnyGroup(plans::dissolve))
                .or(() -> plans.inAnyGroup(plans::repair))
                .or(plans::spread);
    }

    private Optional<ClusterChange> inAnyGroup(Function<Group, Optional<ClusterChange>> step) {
        return map.groups().values().stream()
                .flatMap(group -> step.apply(group).stream())
                .findFirst();
    }

    /** A group whose home goes away is given to a server that has none, which moves no table. Failing that it is closed. */
    private Optional<ClusterChange> findHome(Group group) {
        if (situation.stays(group.home())) {
            return group.takesTables() ? Optional.empty() : plan(group, group.home(), true);
        }
        Optional<Member> heir = homeless().filter(server -> situation.hasLiveMajority(group.replicas()));
        if (heir.isPresent()) {
            return plan(group, heir.get().id(), true);
        }
        boolean elsewhere =
                map.groups().values().stream().anyMatch(other -> other.takesTables() && situation.stays(other.home()));
        return group.takesTables() && elsewhere ? plan(group, group.home(), false) : Optional.empty();
    }

    private Optional<Member> homeless() {
        return situation.servers().stream()
                .filter(server -> map.groupAtHome(server.id()).isEmpty())
                .findFirst();
    }

    private Optional<ClusterChange> found() {
        return homeless().map(home -> {
            List<String> founders = List.of(home.id());
            while (founders.size() < Math.min(REPLICAS, situation.servers().size())) {
                founders = with(founders, bestBeside(founders, map.nextGroup()).orElseThrow());
            }
            return new ClusterChange.FoundGroup(map.nextGroup(), founders);
        });
    }

    private Optional<ClusterChange> dissolve(Group group) {
        return group.takesTables() || situation.occupied().contains(group.id())
                ? Optional.empty()
                : Optional.of(new ClusterChange.DissolveGroup(group.id()));
    }

    private Optional<ClusterChange> repair(Group group) {
        List<String> replicas = group.replicas();
        Optional<ClusterChange> replacement = replicas.stream()
                .filter(replica -> !situation.stays(replica))
                .flatMap(replica -> replace(group, replica).stream())
                .findFirst();
        if (replacement.isPresent() || !situation.settled().contains(group.id()) || !group.takesTables()) {
            return replacement;
        }
        String home = group.home();
        if (candidates(replicas, group.id()).anyMatch(home::equals)) {
            return replicas.size() < REPLICAS ? change(group, with(replicas, home)) : makeRoomForHome(group);
        }
        return replicas.size() < REPLICAS
                ? bestBeside(replicas, group.id()).flatMap(added -> change(group, with(replicas, added)))
                : Optional.empty();
    }

    /**
     * A dead member that nothing can replace stays, since it may come back. A superseded one leaves the log before its
     * successor enters, so that calls meant for the one never reach a replica of the other.
     */
    private Optional<ClusterChange> replace(Group group, String replica) {
        Member member = map.member(replica).orElseThrow();
        List<String> rest = without(group.replicas(), replica);
        Optional<String> successor = member.superseded() ? Optional.empty() : bestBeside(rest, group.id());
        if (successor.isPresent()) {
            return change(group, with(rest, successor.get()));
        }
        return member.leaving() ? change(group, rest) : Optional.empty();
    }

    private Optional<ClusterChange> makeRoomForHome(Group group) {
        Function<String, List<String>> instead = out -> with(without(group.replicas(), out), group.home());
        return group.replicas().stream()
                .min(Comparator.comparing((String out) -> situation.live().contains(out))
                        .thenComparingLong(out -> -situation.zonesOf(instead.apply(out)))
                        .thenComparingInt(out -> -situation.replicasOn(out)))
                .flatMap(out -> change(group, instead.apply(out)));
    }

    /** Nothing is at risk here, so it waits until all else is done, and copies one log at a time. */
    private Optional<ClusterChange> spread() {
        return situation.settled().containsAll(map.groups().keySet())
                ? inAnyGroup(group -> spread(group, false)).or(() -> inAnyGroup(group -> spread(group, true)))
                : Optional.empty();
    }

    /** @param forEvenness whether a swap that gains no zone may do */
    private Optional<ClusterChange> spread(Group group, boolean forEvenness) {
        if (!group.takesTables() || !situation.live().containsAll(group.replicas())) {
            return Optional.empty();
        }
        for (String out : without(group.replicas(), group.home())) {
            List<String> rest = without(group.replicas(), out);
            Optional<String> in = bestBeside(rest, group.id());
            if (in.isPresent()) {
                List<String> next = with(rest, in.get());
                long moreZones = situation.zonesOf(next) - situation.zonesOf(group.replicas());
                if (moreZones > 0
                        || (forEvenness
                                && moreZones == 0
                                && situation.replicasOn(out) - situation.replicasOn(in.get()) > 1)) {
                    return change(group, next);
                }
            }
        }
        return Optional.empty();
    }

    private Optional<String> bestBeside(List<String> others, int group) {
        return candidates(others, group)
                .min(Comparator.comparingLong((String server) -> -situation.zonesOf(with(others, server)))
                        .thenComparingInt(situation::replicasOn));
    }

    /** A server that still has a replica from earlier may be deleting it, and would then forget what it had voted for. */
    private Stream<String> candidates(List<String> others, int id) {
        Optional<Group> group = map.group(id);
        Set<NodeAddress> taken = map.members().values().stream()
                .filter(member ->
                        group.filter(found -> found.needs(member.id())).isPresent())
                .map(Member::address)
                .collect(Collectors.toSet());
        return situation.servers().stream()
                .filter(server -> !taken.contains(server.address()))
                .map(Member::id)
                .filter(server -> !others.contains(server) && (group.isEmpty() || !situation.holds(server, id)));
    }

    /** Until a group has had an owner, its founders may still be making their replicas. */
    private Optional<ClusterChange> change(Group group, List<String> replicas) {
        return group.founders().isEmpty()
                        && situation.hasLiveMajority(group.replicas())
                        && situation.hasLiveMajority(replicas)
                ? Optional.of(new ClusterChange.PlanGroup(group.id(), replicas, group.home(), group.takesTables()))
                : Optional.empty();
    }

    private static Optional<ClusterChange> plan(Group group, String home, boolean takesTables) {
        return Optional.of(new ClusterChange.PlanGroup(group.id(), group.replicas(), home, takesTables));
    }

    private static List<String> with(List<String> members, String added) {
        return Stream.concat(members.stream(), Stream.of(added)).toList();
    }

    private static List<String> without(List<String> members, String removed) {
        return members.stream().filter(member -> !member.equals(removed)).toList();
    }
}
