package dev.forebay.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.consumers.ConsumerProtocol;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.Opaque;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SharingTest {
    @ParameterizedTest
    @EnumSource(Sharing.class)
    void everyShardGoesToOneMemberThatReadsItsTopic(Sharing sharing) {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Map<String, Integer> counts = Map.of("a", random.nextInt(1, 20), "b", random.nextInt(1, 20));
            List<String> topics = IntStream.range(0, random.nextInt(1, 9))
                    .mapToObj(nth -> random.nextBoolean() ? "a" : "b")
                    .toList();
            List<Generation.Subscribed> members = IntStream.range(0, topics.size())
                    .mapToObj(nth ->
                            new Generation.Subscribed("m" + nth, "", ConsumerProtocol.subscription(topics.get(nth))))
                    .toList();

            Map<String, Opaque> shares = sharing.assign(members, counts);

            for (String topic : Set.copyOf(topics)) {
                List<List<Integer>> own = IntStream.range(0, topics.size())
                        .filter(nth -> topics.get(nth).equals(topic))
                        .mapToObj(nth -> shardsOf(shares, "m" + nth, topic))
                        .toList();
                int least = counts.get(topic) / own.size();
                assertThat(own).allSatisfy(shards -> assertThat(shards).hasSizeBetween(least, least + 1));
                assertThat(own.stream().flatMap(List::stream))
                        .containsExactlyInAnyOrderElementsOf(
                                IntStream.range(0, counts.get(topic)).boxed().toList());
            }
        }
    }

    @Test
    void aShardThatIsOwnedMovesOnlyAfterItIsGivenUp() {
        Map<String, Integer> counts = Map.of("a", 4);
        Generation.Subscribed newcomer = owner("new", List.of());

        Map<String, Opaque> first =
                Sharing.COOPERATIVE_STICKY.assign(List.of(owner("old", List.of(0, 1, 2, 3)), newcomer), counts);
        List<Integer> kept = shardsOf(first, "old", "a");
        Map<String, Opaque> second = Sharing.COOPERATIVE_STICKY.assign(List.of(owner("old", kept), newcomer), counts);

        assertThat(shardsOf(first, "new", "a")).isEmpty();
        assertThat(shardsOf(second, "old", "a")).isEqualTo(kept).hasSize(2);
        assertThat(shardsOf(second, "new", "a")).hasSize(2).doesNotContainAnyElementsOf(kept);
    }

    @Test
    void aMemberWithAMalformedSubscriptionGetsNothing() {
        Random random = new Random(2);
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = owner("odd", List.of(0)).subscription().bytes();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Opaque cut = Opaque.of(Arrays.copyOf(bytes, random.nextInt(9)));
            List<Generation.Subscribed> members = List.of(
                    new Generation.Subscribed("changed", "", Opaque.of(bytes)),
                    new Generation.Subscribed("cut", "", cut));

            assertThat(shardsOf(Sharing.RANGE.assign(members, Map.of("a", 2)), "cut", "a"))
                    .isEmpty();
        }
    }

    /** Version 1 of a subscription is version 0 followed by the owned shards, which have the form of an assignment's. */
    private static Generation.Subscribed owner(String id, List<Integer> owned) {
        byte[] topics = ConsumerProtocol.subscription("a").bytes();
        byte[] shards = ConsumerProtocol.assignment(Map.of("a", owned)).bytes();
        ByteBuffer both = ByteBuffer.allocate(topics.length + shards.length - 6)
                .put(topics)
                .put(shards, 2, shards.length - 6)
                .putShort(0, (short) 1);
        return new Generation.Subscribed(id, "", Opaque.of(both.array()));
    }

    private static List<Integer> shardsOf(Map<String, Opaque> shares, String member, String topic) {
        return ConsumerProtocol.shardsIn(shares.get(member)).getOrDefault(topic, List.of());
    }
}
