package dev.forebay.master.topology;

import dev.forebay.model.service.NodeAddress;
import java.util.Set;

/**
 * One node of a cluster.
 *
 * @param id names its data folder, so a node that has lost its disk comes back as another member
 * @param leaving whether it is being drained or replaced
 */
public record Member(String id, NodeAddress address, String zone, Set<Role> roles, boolean leaving) {
    public Member {
        roles = Set.copyOf(roles);
    }

    public Member leaving(boolean now) {
        return new Member(id, address, zone, roles, now);
    }

    public boolean takesReplicas() {
        return roles.contains(Role.TABLE_SERVER) && !leaving;
    }
}
