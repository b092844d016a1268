package dev.forebay.master.topology;

import dev.forebay.model.service.NodeAddress;
import java.util.Set;

/**
 * One node of a cluster.
 *
 * @param id names its data folder, so a node that has lost its disk comes back as another member
 * @param leaving whether it is being drained or replaced
 * @param superseded whether a later member has its address, so that it never comes back
 */
public record Member(
        String id, NodeAddress address, String zone, Set<Role> roles, boolean leaving, boolean superseded) {
    public Member {
        roles = Set.copyOf(roles);
    }

    public Member(String id, NodeAddress address, String zone, Set<Role> roles, boolean leaving) {
        this(id, address, zone, roles, leaving, false);
    }

    public Member leaving(boolean now) {
        return new Member(id, address, zone, roles, now || superseded, superseded);
    }

    public boolean takesReplicas() {
        return roles.contains(Role.TABLE_SERVER) && !leaving;
    }

    public boolean servesAsMaster() {
        return roles.contains(Role.MASTER) && !leaving;
    }

    Member supersede() {
        return new Member(id, address, zone, roles, true, true);
    }
}
