package dev.forebay.node;

import dev.forebay.master.topology.Role;
import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A node's place in a cluster.
 *
 * @param self where the other nodes and the clients find it
 * @param replaceAfter how long a node may be dead before its replicas are made anew elsewhere
 */
public record ClusterSettings(
        NodeAddress self,
        String bindHost,
        List<NodeAddress> masters,
        String zone,
        Set<Role> roles,
        Duration replaceAfter) {
    public static final Duration DEFAULT_REPLACE_AFTER = Duration.ofMinutes(5);

    public ClusterSettings {
        masters = List.copyOf(masters);
        roles = Set.copyOf(roles);
    }
}
