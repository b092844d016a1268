package dev.forebay.cluster.consumers;

import static dev.forebay.cluster.consumers.GroupRig.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.consumers.ConsumerProtocol;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.GroupPhase;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Members that stall, crash and lose answers, under a coordinator that restarts and a log that fails. Each adds one to
 * the offsets that it read when it got its shards, so a commit by anyone but a shard's only reader shows as a jump.
 */
class GroupSimulationTest {
    private static final int SHARDS = 6;

    private final GroupRig rig = new GroupRig();
    private final TableId table = rig.create("t", SHARDS);
    private final Map<Integer, String> leaders = new HashMap<>();
    private final List<Client> clients = new ArrayList<>();
    private Random random;
    private boolean faulty = true;
    private int commits;
    private int ids;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void noShardHasTwoCommittersAndTheGroupSettlesOnceFaultsEnd(long seed) {
        random = new Random(seed);
        List.of("", "", "", "one", "two").forEach(instance -> clients.add(new Client(instance)));
        rig.before = decision -> {
            if (faulty && random.nextInt(100) == 0) {
                throw new ForebayException(ErrorCode.UNAVAILABLE, "The log is away");
            }
        };
        for (int step = 0; step < 6000; step++) {
            stepWithFaults();
        }

        faulty = false;
        for (int round = 0; round < 100; round++) {
            List.copyOf(clients).forEach(Client::step);
            rig.pass(Duration.ofSeconds(1));
        }

        assertThat(rig.roster().phase()).isEqualTo(GroupPhase.STABLE);
        assertThat(rig.ids()).hasSize(5);
        assertThat(clients.stream().flatMap(client -> client.next.keySet().stream()))
                .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
        assertThat(commits).isGreaterThan(500);
        assertThat(leaders).hasSizeGreaterThan(10);
    }

    private void stepWithFaults() {
        Client client = clients.get(random.nextInt(clients.size()));
        int dice = random.nextInt(1000);
        if (dice < 5) {
            rig.restart();
        } else if (dice < 10) {
            client.startAnew();
        } else if (dice < 13 && !client.instance.isEmpty()) {
            clients.add(new Client(client.instance));
        } else if (dice < 20) {
            client.stalledUntil = rig.now().plusSeconds(random.nextInt(20));
        } else if (dice < 200) {
            rig.pass(Duration.ofMillis(random.nextInt(600)));
        } else if (!rig.now().isBefore(client.stalledUntil)) {
            client.step();
        }
    }

    private final class Client {
        final String instance;
        final Map<Integer, Long> next = new HashMap<>();
        Instant stalledUntil = Instant.MIN;
        GroupMember member;
        boolean newcomer;
        Generation generation;
        boolean reading;

        Client(String instance) {
            this.instance = instance;
            startAnew();
        }

        void startAnew() {
            member = GroupRig.member("m" + ids++, instance);
            newcomer = true;
            giveUp();
        }

        void step() {
            try {
                if (generation == null) {
                    join();
                } else if (!reading) {
                    sync();
                } else if (next.isEmpty() || random.nextBoolean()) {
                    rig.members.heartbeat(caller());
                } else {
                    commit();
                }
            } catch (ForebayException error) {
                switch (error.code()) {
                    case REBALANCING, STALE_GENERATION -> giveUp();
                    case UNKNOWN_MEMBER -> startAnew();
                    case MEMBER_REPLACED -> retire();
                    default -> assertThat(error).hasMessage("The log is away");
                }
            }
        }

        private void giveUp() {
            generation = null;
            reading = false;
            next.clear();
        }

        private void retire() {
            if (clients.stream()
                            .filter(other -> other.instance.equals(instance))
                            .count()
                    > 1) {
                clients.remove(this);
            } else {
                startAnew();
            }
        }

        private void join() {
            Optional<Generation> answer = rig.members.join(new Join(GROUP, "consumer", member, newcomer));
            if (!isLost()) {
                newcomer = false;
                generation = answer.orElse(null);
            }
        }

        private void sync() {
            Map<String, Opaque> shares = new HashMap<>();
            List<Generation.Subscribed> all = generation.subscriptions();
            if (!all.isEmpty() && !generation.assigned()) {
                assertThat(leaders.computeIfAbsent(generation.number(), number -> member.id()))
                        .as("the one leader of a generation")
                        .isEqualTo(member.id());
                IntStream.range(0, SHARDS)
                        .boxed()
                        .collect(Collectors.groupingBy(shard -> all.get((shard + generation.number()) % all.size())))
                        .forEach((taker, shards) ->
                                shares.put(taker.member(), ConsumerProtocol.assignment(Map.of("t", shards))));
            }
            rig.members.sync(caller(), shares).filter(answer -> !isLost()).ifPresent(own -> {
                reading = true;
                ConsumerProtocol.shardsIn(own)
                        .getOrDefault("t", List.of())
                        .forEach(shard -> next.put(shard, committed(shard)));
            });
        }

        private void commit() {
            int shard = List.copyOf(next.keySet()).get(random.nextInt(next.size()));
            long before = committed(shard);
            rig.offsets.commit(caller(), List.of(new ShardOffset(table, shard, next.get(shard) + 1, "")));
            assertThat(next.merge(shard, 1L, Long::sum)).isEqualTo(before + 1).isEqualTo(committed(shard));
            commits++;
        }

        private GroupCaller caller() {
            return GroupRig.caller(member, generation.number());
        }
    }

    private boolean isLost() {
        return faulty && random.nextInt(10) == 0;
    }

    private long committed(int shard) {
        ShardOffset found = rig.offsets.progress(GROUP).byShard().get(new TableShard(table, shard));
        return found == null ? 0 : found.offset();
    }
}
