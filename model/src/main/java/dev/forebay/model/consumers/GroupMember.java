package dev.forebay.model.consumers;

import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * What a member says of itself when it joins.
 *
 * @param id never used by another
 * @param instance names a static member across its restarts; empty for any other
 * @param sessionMillis the silence after which it is removed
 * @param rebalanceMillis how long a rebalance waits for it
 * @param interest a digest of what it reads. A static member that returns with another starts a rebalance.
 * @param protocols the ways of sharing out that it knows, the preferred first
 */
public record GroupMember(
        String id,
        String instance,
        String clientId,
        String host,
        int sessionMillis,
        int rebalanceMillis,
        int interest,
        List<Protocol> protocols) {
    private static final int OVERHEAD_BYTES = 256;

    public GroupMember {
        protocols = List.copyOf(protocols);
    }

    /** @param subscription what the group's leader is told, if this protocol is chosen */
    public record Protocol(String name, Opaque subscription) {}

    /** Begins with as much of the client's id as helps to tell members apart. */
    public static String newId(String clientId) {
        return "%.100s-%s".formatted(clientId, UUID.randomUUID());
    }

    public Optional<Opaque> subscription(String protocol) {
        return protocols.stream()
                .filter(each -> each.name().equals(protocol))
                .map(Protocol::subscription)
                .findFirst();
    }

    /** As the limits count it. */
    public long weightBytes() {
        long bytes = protocols.stream()
                .mapToLong(each ->
                        (long) each.name().length() + each.subscription().bytes().length)
                .sum();
        return bytes + OVERHEAD_BYTES + id.length() + instance.length() + clientId.length() + host.length();
    }
}
