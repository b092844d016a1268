package dev.forebay.cluster.consumers;

import dev.forebay.master.consumers.ConsumerChange;
import dev.forebay.master.state.Decisions;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.GroupOffsets;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.value.Micros;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Serves offsets on any node, and keeps nothing: each change is a decision of the master. */
public final class DecidedOffsets implements GroupOffsets {
    private final ConsumerLog log;
    private final InstantSource clock;

    public DecidedOffsets(Decisions decisions, InstantSource clock) {
        log = new ConsumerLog(decisions);
        this.clock = clock;
    }

    @Override
    public void commit(GroupCaller caller, List<ShardOffset> offsets) {
        commit(caller, offsets, Optional.empty());
    }

    @Override
    public void commitIn(TransactionId transaction, GroupCaller caller, List<ShardOffset> offsets) {
        commit(caller, offsets, Optional.of(transaction));
    }

    @Override
    public Progress progress(String group) {
        GroupLimits.checkGroup(group);
        return log.readLatest(consumers -> consumers.progress(group));
    }

    @Override
    public void deleteOffsets(String group, List<TableShard> shards) {
        GroupLimits.checkGroup(group);
        log.record(new ConsumerChange.DeleteOffsets(
                group, shards.stream().distinct().toList()));
    }

    @Override
    public void deleteGroup(String group) {
        GroupLimits.checkGroup(group);
        log.record(new ConsumerChange.DeleteConsumerGroup(group));
    }

    private void commit(GroupCaller caller, List<ShardOffset> offsets, Optional<TransactionId> transaction) {
        GroupLimits.checkGroup(caller.group());
        Map<TableShard, ShardOffset> last = new LinkedHashMap<>();
        for (ShardOffset offset : offsets) {
            check(offset);
            last.put(offset.place(), offset);
        }
        if (!last.isEmpty()) {
            log.record(new ConsumerChange.CommitOffsets(
                    caller, List.copyOf(last.values()), transaction, Micros.of(clock.instant())));
        }
    }

    private static void check(ShardOffset offset) {
        if (offset.offset() < 0) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Cannot commit the offset %d in shard %d: offsets count from 0"
                            .formatted(offset.offset(), offset.shard()));
        }
        if (offset.metadata().length() > GroupLimits.MAX_METADATA_CHARS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "An offset's metadata may have %d characters".formatted(GroupLimits.MAX_METADATA_CHARS));
        }
    }
}
