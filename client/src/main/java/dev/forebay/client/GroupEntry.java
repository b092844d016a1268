package dev.forebay.client;

import dev.forebay.client.wire.GroupActions;
import dev.forebay.model.consumers.ConsumerProtocol;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.GroupTopics;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Takes one member into each generation of its group, and does a leader's work. It is for one thread at a time. */
final class GroupEntry {
    private static final String CLIENT_ID = "forebay-java";
    private static final long SHORTEST_PAUSE_MILLIS = 5;
    private static final long LONGEST_PAUSE_MILLIS = 200;

    private final GroupCalls calls;
    private final ConsumerSettings settings;
    private final String topic;
    private String id = GroupMember.newId(CLIENT_ID);
    private boolean newcomer = true;

    /** The shards that each topic had when this member shared them out; empty unless it leads. */
    private Map<String, Integer> sharedOut = Map.of();

    /** A member's shards in one generation. */
    record Share(GroupCaller caller, List<Integer> shards) {}

    GroupEntry(GroupCalls calls, ConsumerSettings settings, TableDefinition table) {
        this.calls = calls;
        this.settings = settings;
        topic = GroupTopics.of(table, calls::find);
    }

    /** Waits for the other members. */
    Share enter() throws InterruptedException {
        Generation generation = untilAnswered(() -> {
            List<Generation> answer =
                    calls.ask(GroupActions.JOIN, new Join(settings.group(), ConsumerProtocol.TYPE, member(), newcomer));
            newcomer = false;
            return answer;
        });
        GroupCaller caller = callerIn(generation.number());
        GroupActions.Sync sync = new GroupActions.Sync(caller, lead(generation));
        Opaque assignment =
                untilAnswered(() -> calls.ask(GroupActions.SYNC, sync)).assignment();
        return new Share(
                caller,
                ConsumerProtocol.shardsIn(assignment).getOrDefault(topic, List.of()).stream()
                        .distinct()
                        .sorted()
                        .toList());
    }

    /** Whether this member leads, and a topic has gained shards, come or gone since it shared them out. */
    boolean isOutdated() {
        return !shardCounts(sharedOut.keySet()).equals(sharedOut);
    }

    /** A static member stays, so that its shards wait for its return. */
    void leave() {
        if (settings.instance().isEmpty()) {
            calls.leave(callerIn(-1));
        }
        startAnew();
    }

    /** The group no longer has this member. */
    void startAnew() {
        id = GroupMember.newId(CLIENT_ID);
        newcomer = true;
    }

    private Map<String, Opaque> lead(Generation generation) {
        Set<String> topics = generation.subscriptions().stream()
                .flatMap(member -> ConsumerProtocol.interestIn(member.subscription()).topics().stream())
                .collect(Collectors.toSet());
        if (generation.assigned() && !topics.isEmpty()) {
            sharedOut = countsAssigned(topics);
            return Map.of();
        }
        sharedOut = shardCounts(topics);
        return Sharing.named(generation.protocol()).assign(generation.subscriptions(), sharedOut);
    }

    /** A topic may have grown while this static leader was away. */
    private Map<String, Integer> countsAssigned(Set<String> topics) {
        Map<String, Integer> counts = new HashMap<>();
        topics.forEach(each -> counts.put(each, 0));
        calls.describe(settings.group()).stream()
                .flatMap(roster -> roster.assignments().values().stream())
                .map(ConsumerProtocol::shardsIn)
                .forEach(share -> share.forEach((each, shards) -> counts.merge(each, shards.size(), Integer::sum)));
        return counts;
    }

    private Map<String, Integer> shardCounts(Set<String> topics) {
        return topics.stream()
                .collect(Collectors.toMap(
                        each -> each,
                        each -> GroupTopics.find(each, calls::find)
                                .map(TableDefinition::shards)
                                .orElse(0)));
    }

    private GroupMember member() {
        Opaque subscription = ConsumerProtocol.subscription(topic);
        return new GroupMember(
                id,
                settings.instance(),
                CLIENT_ID,
                "",
                (int) settings.sessionTimeout().toMillis(),
                (int) settings.maxPollInterval().toMillis(),
                ConsumerProtocol.interestIn(subscription).digest(),
                Arrays.stream(Sharing.values())
                        .map(sharing -> new GroupMember.Protocol(sharing.protocol, subscription))
                        .toList());
    }

    private GroupCaller callerIn(int generation) {
        return new GroupCaller(settings.group(), id, settings.instance(), generation);
    }

    private static <T> T untilAnswered(Supplier<List<T>> call) throws InterruptedException {
        for (long pause = SHORTEST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            List<T> answer = call.get();
            if (!answer.isEmpty()) {
                return answer.get(0);
            }
            TimeUnit.MILLISECONDS.sleep(pause);
        }
    }
}
