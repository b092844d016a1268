package dev.forebay.gateway.kafka;

import dev.forebay.gateway.kafka.net.WireLimits;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * How a gateway behaves.
 *
 * @param advertised where clients find a single node; null for wherever each of them has reached it
 * @param createsTopics whether a topic is made when a client first names it
 * @param fetchMemoryBytes for answers that are not yet sent, and blocks that are half read. Past it, answers shrink.
 */
public record KafkaSettings(
        @Nullable InetSocketAddress advertised, boolean createsTopics, WireLimits limits, long fetchMemoryBytes) {
    public static KafkaSettings of(@Nullable InetSocketAddress advertised, boolean createsTopics) {
        long heapBytes = Runtime.getRuntime().maxMemory();
        return new KafkaSettings(advertised, createsTopics, WireLimits.forHeap(heapBytes), heapBytes / 8);
    }

    public static KafkaSettings defaults() {
        return of(null, true);
    }
}
