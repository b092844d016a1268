package dev.forebay.model.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The subscriptions and assignments of groups that read tables. They have the form that Kafka's consumers give them, so
 * that those and the Java client's can share a group. Later versions only add fields at the end.
 */
public final class ConsumerProtocol {
    public static final String TYPE = "consumer";

    private static final int NO_USER_DATA = -1;

    /** @param owned the shards of each topic that the member has not given up for this rebalance */
    public record Interest(List<String> topics, Map<String, List<Integer>> owned) {
        /** As {@link GroupMember#interest}. */
        public int digest() {
            return Set.copyOf(topics).hashCode();
        }
    }

    private ConsumerProtocol() {}

    /** Of a member that owns nothing. */
    public static Opaque subscription(String topic) {
        ByteBuffer out = ByteBuffer.allocate(10 + sizeOf(topic));
        putText(out.putShort((short) 0).putInt(1), topic);
        return new Opaque(out.putInt(NO_USER_DATA).array());
    }

    public static Opaque assignment(Map<String, List<Integer>> shards) {
        int size = shards.entrySet().stream()
                .mapToInt(topic ->
                        sizeOf(topic.getKey()) + 4 + 4 * topic.getValue().size())
                .sum();
        ByteBuffer out = ByteBuffer.allocate(10 + size).putShort((short) 0).putInt(shards.size());
        shards.forEach((topic, own) -> {
            putText(out, topic);
            out.putInt(own.size());
            own.forEach(out::putInt);
        });
        return new Opaque(out.putInt(NO_USER_DATA).array());
    }

    /** What is no subscription wants nothing. */
    public static Interest interestIn(Opaque subscription) {
        ByteBuffer in = ByteBuffer.wrap(subscription.bytes());
        try {
            short version = in.getShort();
            List<String> topics = new ArrayList<>();
            for (int left = in.getInt(); left > 0; left--) {
                topics.add(text(in));
            }
            int userData = Math.max(0, in.getInt());
            in.position(in.position() + userData);
            return new Interest(topics, version > 0 ? shards(in) : Map.of());
        } catch (BufferUnderflowException | IllegalArgumentException malformed) {
            return new Interest(List.of(), Map.of());
        }
    }

    /** By topic. What is no assignment gives nothing. */
    public static Map<String, List<Integer>> shardsIn(Opaque assignment) {
        ByteBuffer in = ByteBuffer.wrap(assignment.bytes());
        try {
            return shards(in.position(Short.BYTES));
        } catch (BufferUnderflowException | IllegalArgumentException malformed) {
            return Map.of();
        }
    }

    private static Map<String, List<Integer>> shards(ByteBuffer in) {
        Map<String, List<Integer>> shards = new LinkedHashMap<>();
        for (int topics = in.getInt(); topics > 0; topics--) {
            List<Integer> own = shards.computeIfAbsent(text(in), topic -> new ArrayList<>());
            for (int left = in.getInt(); left > 0; left--) {
                own.add(in.getInt());
            }
        }
        return shards;
    }

    private static String text(ByteBuffer in) {
        byte[] bytes = new byte[Short.toUnsignedInt(in.getShort())];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    private static void putText(ByteBuffer out, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.putShort((short) bytes.length).put(bytes);
    }

    private static int sizeOf(String text) {
        return Short.BYTES + text.getBytes(UTF_8).length;
    }
}
