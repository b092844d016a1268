package dev.forebay.model.service;

import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.Roster;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Who is in which consumer group, through any node. No call waits for another member: one that gives nothing is asked
 * again after a moment, which also shows that its member is alive. Every call may be repeated, and what an answer tells
 * of a generation is durable.
 *
 * <p>A member that gets {@code REBALANCING} or {@code STALE_GENERATION} joins again. After {@code UNKNOWN_MEMBER} it
 * drops what it holds and joins as a newcomer, and after {@code MEMBER_REPLACED} it stops.
 */
public interface GroupMembers {
    /** Empty until all members have joined; then ask with {@link Join#again}. */
    Optional<Generation> join(Join join);

    /**
     * The caller's assignment; empty until the leader has called.
     *
     * @param assignments the leader's, by member
     */
    Optional<Opaque> sync(GroupCaller caller, Map<String, Opaque> assignments);

    void heartbeat(GroupCaller caller);

    /** The generation does not count. A static member can be named by its instance alone. */
    void leave(GroupCaller caller);

    Optional<Roster> describe(String group);

    /** Sorted by name. Unless they are wanted {@code whole}, they are {@linkplain Roster#inBrief in brief}. */
    List<Roster> list(boolean whole);

    /** The node that answers these calls without passing them on; empty on a single node. */
    Optional<NodeAddress> coordinator();
}
