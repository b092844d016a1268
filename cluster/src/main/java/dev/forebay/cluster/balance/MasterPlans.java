package dev.forebay.cluster.balance;

import dev.forebay.log.Replica;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Member;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which replicas the masters' log should have. A master that is merely dead keeps its place. */
public final class MasterPlans {
    public static final int LOG = 0;

    private MasterPlans() {}

    /** The replicas after the next step, which adds or removes one and leaves a live majority. */
    public static Optional<List<Replica>> next(Situation situation, List<Replica> replicas) {
        Stream<List<Replica>> added = situation.map().members().values().stream()
                .filter(member -> situation.live().contains(member.id())
                        && situation.holds(member.id(), LOG)
                        && mayEnter(member, replicas))
                .map(member -> Stream.concat(replicas.stream(), Stream.of(replicaOf(member)))
                        .toList());
        Stream<List<Replica>> removed = replicas.stream()
                .filter(replica -> mustLeave(situation.map(), replica))
                .map(out -> replicas.stream()
                        .filter(replica -> !replica.equals(out))
                        .toList());
        return Stream.concat(added, removed)
                .filter(next -> situation.hasLiveMajority(idsOf(next)))
                .findFirst();
    }

    /** A master waits for its predecessor at the same address to be removed. */
    public static boolean mayEnter(Member member, List<Replica> replicas) {
        return member.servesAsMaster() && replicas.stream().noneMatch(replica -> isAt(replica, member));
    }

    public static Replica replicaOf(Member member) {
        return new Replica(
                member.id(), member.address().host(), member.address().logPort());
    }

    public static Set<String> idsOf(List<Replica> replicas) {
        return replicas.stream().map(Replica::id).collect(Collectors.toSet());
    }

    /** A founder can lose its disk before it has become a member. */
    private static boolean mustLeave(ClusterMap map, Replica replica) {
        return map.member(replica.id())
                .map(Member::leaving)
                .orElseGet(() -> map.members().values().stream().anyMatch(member -> isAt(replica, member)));
    }

    private static boolean isAt(Replica replica, Member member) {
        return replica.host().equals(member.address().host())
                && replica.port() == member.address().logPort();
    }
}
