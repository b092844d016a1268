package dev.forebay.client;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.consumers.ConsumerProtocol;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.Opaque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The ways in which a group's leader shares out shards, under the names that Kafka's consumers know them by. */
enum Sharing {
    /** Each member gets a run of each topic's shards, so topics with as many shards are cut alike. */
    RANGE("range"),
    ROUND_ROBIN("roundrobin"),
    /** Moves as few shards as it can. One that a member still owns goes to nobody, until that has given it up. */
    COOPERATIVE_STICKY("cooperative-sticky");

    final String protocol;

    /** One member, and what it is given. */
    private static final class Taker {
        final String id;
        final ConsumerProtocol.Interest interest;
        final Set<Shard> shards = new LinkedHashSet<>();

        Taker(Generation.Subscribed member) {
            id = member.member();
            interest = ConsumerProtocol.interestIn(member.subscription());
        }

        boolean reads(String topic) {
            return interest.topics().contains(topic);
        }

        boolean owns(Shard shard) {
            return interest.owned().getOrDefault(shard.topic(), List.of()).contains(shard.number());
        }

        Opaque assignment() {
            return ConsumerProtocol.assignment(shards.stream()
                    .collect(Collectors.groupingBy(
                            Shard::topic, TreeMap::new, Collectors.mapping(Shard::number, Collectors.toList()))));
        }
    }

    private record Shard(String topic, int number) {}

    Sharing(String protocol) {
        this.protocol = protocol;
    }

    static Sharing named(String protocol) {
        return Arrays.stream(values())
                .filter(sharing -> sharing.protocol.equals(protocol))
                .findFirst()
                .orElseThrow();
    }

    /** @param shardCounts of the topics that the members read */
    Map<String, Opaque> assign(List<Generation.Subscribed> members, Map<String, Integer> shardCounts) {
        // A static member's id changes at each start, and its place must not.
        List<Taker> takers = members.stream()
                .sorted(Comparator.comparing((Generation.Subscribed member) ->
                                member.instance().isEmpty())
                        .thenComparing(Generation.Subscribed::instance)
                        .thenComparing(Generation.Subscribed::member))
                .map(Taker::new)
                .toList();
        Map<Shard, List<Taker>> readers = new LinkedHashMap<>();
        new TreeMap<>(shardCounts).forEach((topic, count) -> {
            List<Taker> own =
                    takers.stream().filter(taker -> taker.reads(topic)).toList();
            for (int number = 0; number < count && !own.isEmpty(); number++) {
                readers.put(new Shard(topic, number), own);
            }
        });
        switch (this) {
            case RANGE ->
                readers.forEach((shard, own) -> own.get(
                                (int) ((long) shard.number() * own.size() / shardCounts.getOrDefault(shard.topic(), 1)))
                        .shards
                        .add(shard));
            case ROUND_ROBIN ->
                readers.forEach((shard, own) -> idlest(own).shards.add(shard));
            case COOPERATIVE_STICKY -> stick(takers, readers);
        }
        return takers.stream().collect(Collectors.toMap(taker -> taker.id, Taker::assignment));
    }

    private static void stick(List<Taker> takers, Map<Shard, List<Taker>> readers) {
        List<Shard> free = new ArrayList<>();
        readers.forEach((shard, own) -> own.stream()
                .filter(taker -> taker.owns(shard))
                .findFirst()
                .ifPresentOrElse(owner -> owner.shards.add(shard), () -> free.add(shard)));
        free.forEach(shard -> idlest(requireNonNull(readers.get(shard))).shards.add(shard));
        for (boolean moved = true; moved; ) {
            moved = false;
            for (Taker giver : takers) {
                for (Shard shard : List.copyOf(giver.shards)) {
                    Taker receiver = idlest(requireNonNull(readers.get(shard)));
                    if (receiver.shards.size() + 1 < giver.shards.size()) {
                        giver.shards.remove(shard);
                        receiver.shards.add(shard);
                        moved = true;
                    }
                }
            }
        }
        takers.forEach(taker -> taker.shards.removeIf(
                shard -> takers.stream().anyMatch(other -> !other.equals(taker) && other.owns(shard))));
    }

    private static Taker idlest(List<Taker> takers) {
        return Collections.min(takers, Comparator.comparingInt(taker -> taker.shards.size()));
    }
}
