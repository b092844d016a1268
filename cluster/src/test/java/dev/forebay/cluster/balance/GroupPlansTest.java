package dev.forebay.cluster.balance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.log.Replica;
import dev.forebay.master.topology.ClusterChange;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Group;
import dev.forebay.master.topology.Member;
import dev.forebay.master.topology.Role;
import dev.forebay.model.service.NodeAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Plans against members that come, die, return, lose their disks and are drained, in seeded orders. */
class GroupPlansTest {
    private static final int SEEDS = 300;

    private final Set<String> live = new HashSet<>();
    private final Set<String> gone = new HashSet<>();
    private ClusterMap map = ClusterMap.EMPTY;
    private long decided;
    private int ids;

    @Test
    void noStepTakesALiveMajorityAwayAndThePlansSettleEvenly() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            map = ClusterMap.EMPTY;
            live.clear();
            gone.clear();
            int zones = 1 + random.nextInt(4);
            for (int event = 0; event < 40; event++) {
                happen(random, zones);
                for (int steps = random.nextInt(6); steps > 0; steps--) {
                    step();
                }
            }
            map.members().values().stream()
                    .filter(member -> !member.superseded())
                    .forEach(member -> revive(member.id()));
            settle();
            if (map.groups().values().stream().allMatch(group -> situation().hasLiveMajority(group.replicas()))) {
                checkSettled("seed " + seed, zones == 1);
            }
        }
    }

    @Test
    void aFourthServerGetsAGroupAndItsShareOfReplicas() {
        IntStream.range(0, 3).forEach(port -> join(port, ""));
        settle();
        String added = join(3, "");
        settle();
        assertThat(map.groupAtHome(added)).isPresent();
        assertThat(map.members().keySet()).allMatch(member -> situation().replicasOn(member) == 3);
    }

    @Test
    void aDeadServerKeepsItsReplicasUntilAnotherCanHaveThem() {
        List<String> servers =
                IntStream.range(0, 3).mapToObj(port -> join(port, "")).toList();
        settle();
        live.remove(servers.get(0));
        assertThat(GroupPlans.next(situation())).isEmpty();
        gone.add(servers.get(0));
        settle();
        assertThat(situation().replicasOn(servers.get(0))).isEqualTo(2);
        join(3, "");
        settle();
        assertThat(map.needs(servers.get(0))).isFalse();
    }

    @Test
    void aMasterThatLostItsDiskLeavesTheLogBeforeItsSuccessorEnters() {
        List<String> masters =
                IntStream.range(0, 3).mapToObj(port -> join(port, "")).toList();
        List<Replica> replicas = masters.stream()
                .map(id -> MasterPlans.replicaOf(map.member(id).orElseThrow()))
                .toList();
        String successor = join(2, "");
        Map<String, Set<Integer>> held = Map.of(successor, Set.of(MasterPlans.LOG));
        Situation situation = new Situation(map, live, gone, held, Set.of(), Set.of());
        List<Replica> fewer = MasterPlans.next(situation, replicas).orElseThrow();
        assertThat(fewer).isEqualTo(replicas.subList(0, 2));
        assertThat(MasterPlans.idsOf(MasterPlans.next(situation, fewer).orElseThrow()))
                .containsExactlyInAnyOrder(masters.get(0), masters.get(1), successor);
        live.remove(masters.get(1));
        assertThat(MasterPlans.next(situation, replicas)).isEmpty();
    }

    private void happen(Random random, int zones) {
        int port = random.nextInt(8);
        Member member = map.memberAt(address(port)).orElse(null);
        int kind = random.nextInt(20);
        if (member == null || kind == 0) {
            join(port, "zone" + port % zones);
        } else if (kind < 3) {
            live.remove(member.id());
        } else if (kind < 5) {
            live.remove(member.id());
            gone.add(member.id());
        } else if (kind < 10) {
            apply(new ClusterChange.SetLeaving(member.id(), kind < 7));
        } else {
            revive(member.id());
        }
    }

    private void checkSettled(String seed, boolean oneZone) {
        Situation situation = situation();
        List<String> servers = situation.servers().stream().map(Member::id).toList();
        if (servers.isEmpty()) {
            return;
        }
        assertThat(map.groups().values().stream().map(Group::home))
                .as(seed)
                .containsExactlyInAnyOrderElementsOf(servers);
        for (Group group : map.groups().values()) {
            assertThat(group.replicas())
                    .as(seed)
                    .hasSize(Math.min(3, servers.size()))
                    .contains(group.home())
                    .isSubsetOf(servers);
            assertThat(situation.zonesOf(group.replicas())).as(seed).isEqualTo(Math.min(3, situation.zonesOf(servers)));
        }
        if (oneZone) {
            assertThat(servers)
                    .as(seed)
                    .allMatch(server -> Math.abs(situation.replicasOn(server) - Math.min(3, servers.size())) <= 1);
        }
    }

    private void settle() {
        for (int steps = 0; step(); steps++) {
            assertThat(steps).as("steps without settling").isLessThan(200);
        }
    }

    /** Owners claim and settle their groups where they can, and then the next step is taken. */
    private boolean step() {
        for (Group group : map.groups().values()) {
            if (situation().hasLiveMajority(group.replicas())) {
                apply(new ClusterChange.Claim(group.id(), group.replicas().get(0), 1));
                apply(new ClusterChange.SettleGroup(group.id(), group.replicas()));
            }
        }
        Optional<ClusterChange> change = GroupPlans.next(situation());
        if (change.orElse(null) instanceof ClusterChange.PlanGroup plan) {
            List<String> before = map.group(plan.group()).orElseThrow().replicas();
            assertThat(before.stream().filter(id -> !plan.replicas().contains(id)))
                    .hasSizeLessThan(2);
            assertThat(plan.replicas().stream().filter(id -> !before.contains(id)))
                    .hasSizeLessThan(2)
                    .isSubsetOf(live);
            assertThat(plan.replicas().stream()
                            .map(id -> map.member(id).orElseThrow().address()))
                    .doesNotHaveDuplicates();
            assertThat(situation().hasLiveMajority(plan.replicas()))
                    .isEqualTo(situation().hasLiveMajority(before));
        }
        change.ifPresent(this::apply);
        return change.isPresent();
    }

    private Situation situation() {
        Set<Integer> settled = map.groups().values().stream()
                .filter(group -> group.retiring().isEmpty() && group.owner() != null)
                .map(Group::id)
                .collect(Collectors.toSet());
        return new Situation(map, live, gone, Map.of(), settled, Set.of());
    }

    private String join(int port, String zone) {
        map.memberAt(address(port)).ifPresent(former -> {
            live.remove(former.id());
            gone.add(former.id());
        });
        String id = "member" + ids++;
        apply(new ClusterChange.Register(
                new Member(id, address(port), zone, Set.of(Role.values()), false), "cluster", "warehouse"));
        revive(id);
        return id;
    }

    private void revive(String id) {
        live.add(id);
        gone.remove(id);
    }

    private void apply(ClusterChange change) {
        map = map.apply(change, ++decided).orElseThrow(() -> new AssertionError("The map refuses " + change));
    }

    private static NodeAddress address(int port) {
        return new NodeAddress("127.0.0.1", 7400 + 10 * port);
    }
}
