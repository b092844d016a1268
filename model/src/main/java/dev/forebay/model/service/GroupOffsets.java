package dev.forebay.model.service;

import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import java.util.List;

/**
 * The durable offsets of consumer groups, through any node. An offset belongs to a table's id, and goes when the table
 * does. A member's commit holds only in the group's present generation, and an outsider's only while the group is empty.
 * Otherwise it gives one of the errors of {@link GroupMembers}, or {@code GROUP_IN_USE}.
 */
public interface GroupOffsets {
    /** All or none. */
    void commit(GroupCaller caller, List<ShardOffset> offsets);

    /**
     * Adds offsets to an open transaction, with whose commit they take effect. The caller is checked now. An outsider is
     * taken whatever members the group has, since the transaction's name fences it.
     */
    void commitIn(TransactionId transaction, GroupCaller caller, List<ShardOffset> offsets);

    /** Holds every commit that returned before the call. An unknown group has none. */
    Progress progress(String group);

    void deleteOffsets(String group, List<TableShard> shards);

    /** Removes a group that has no members, with its offsets. */
    void deleteGroup(String group);
}
