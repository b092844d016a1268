package dev.forebay.master.consumers;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.service.TransactionId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A decision about consumer groups. One that needs the time brings it along. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface ConsumerChange {
    /** From here on no member of an earlier generation can commit. */
    record BeginGeneration(Roster roster) implements ConsumerChange {}

    record AssignShares(String group, Map<String, Opaque> assignments) implements ConsumerChange {}

    /** A static member has started anew. */
    record ReplaceConsumer(String group, String old, GroupMember successor) implements ConsumerChange {}

    record RemoveConsumers(String group, List<String> members, long nowMicros) implements ConsumerChange {}

    /** With a transaction, the offsets wait for its outcome. */
    record CommitOffsets(
            GroupCaller caller, List<ShardOffset> offsets, Optional<TransactionId> transaction, long nowMicros)
            implements ConsumerChange {}

    record DeleteOffsets(String group, List<TableShard> shards) implements ConsumerChange {}

    record DeleteConsumerGroup(String group) implements ConsumerChange {}

    /** Removes the groups that have been idle for their retention. */
    record ExpireConsumerGroups(long nowMicros) implements ConsumerChange {}

    /** A standby's table has these offsets of its primary's, and no others. */
    record FollowOffsets(TableOffsets offsets) implements ConsumerChange {}
}
