package dev.forebay.master.consumers;

import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The master's part of every consumer group: its generation, its members and its offsets. A commit is judged here, in the
 * order of the log, so none of a past generation can land after the next has read its offsets. The lock of the master's
 * state guards it.
 */
public final class Consumers {
    private final Surroundings around;
    private final Map<String, KeptGroup> groups = new TreeMap<>();
    private final OffsetBook book = new OffsetBook();
    private final StagedOffsets staged = new StagedOffsets();
    private long lastDrop;

    /**
     * All of it at one moment.
     *
     * @param lastDrop the number of the last decision that ended a table
     */
    public record Image(
            List<KeptGroup> groups, List<TableOffsets> offsets, List<StagedOffsets.Staged> staged, long lastDrop) {
        /** With these offsets, and groups that have no members. */
        public static Image of(List<TableOffsets> offsets) {
            return new Image(List.of(), offsets, List.of(), 0);
        }
    }

    public Consumers(Image image, Surroundings around) {
        this.around = around;
        image.groups().forEach(this::put);
        image.offsets().forEach(this::take);
        image.staged().forEach(staged::add);
        lastDrop = image.lastDrop();
    }

    public Image image() {
        return new Image(List.copyOf(groups.values()), book.byTable(), staged.all(), lastDrop);
    }

    /** Why a decision would not be made now. */
    public Optional<ForebayException> refusalOf(ConsumerChange change) {
        try {
            check(change);
            return Optional.empty();
        } catch (ForebayException refusal) {
            return Optional.of(refusal);
        }
    }

    /** False, with nothing changed, if it has a {@linkplain #refusalOf refusal}. */
    public boolean apply(ConsumerChange change) {
        if (refusalOf(change).isPresent()) {
            return false;
        }
        if (change instanceof ConsumerChange.BeginGeneration begin) {
            put(kept(begin.roster().group()).with(begin.roster()));
        } else if (change instanceof ConsumerChange.AssignShares assign) {
            put(changed(assign.group(), roster -> roster.assigned(assign.assignments()))
                    .assignedIn(around));
        } else if (change instanceof ConsumerChange.ReplaceConsumer replace) {
            put(changed(replace.group(), roster -> roster.replacing(replace.old(), replace.successor())));
        } else if (change instanceof ConsumerChange.RemoveConsumers remove) {
            put(changed(remove.group(), roster -> roster.without(Set.copyOf(remove.members())))
                    .usedAt(remove.nowMicros()));
        } else if (change instanceof ConsumerChange.CommitOffsets commit) {
            commit(commit);
        } else if (change instanceof ConsumerChange.DeleteOffsets delete) {
            Set<TableShard> shards = Set.copyOf(delete.shards());
            book.remove(delete.group(), shards::contains);
            staged.overtake(delete.group(), shards);
        } else if (change instanceof ConsumerChange.DeleteConsumerGroup delete) {
            remove(delete.group());
        } else if (change instanceof ConsumerChange.ExpireConsumerGroups expire) {
            expire(expire.nowMicros());
        } else if (change instanceof ConsumerChange.FollowOffsets follow) {
            take(follow.offsets());
        }
        return true;
    }

    /** Call it after every change to the transactions. */
    public void followTransactions() {
        staged.settle(around.transactions(), book);
    }

    /** The decision that is being applied ends this table. */
    public void forget(TableId table) {
        book.forget(table);
        staged.forget(table);
        lastDrop = around.decided() + 1;
    }

    public Optional<Roster> roster(String group) {
        return Optional.ofNullable(groups.get(group)).map(KeptGroup::roster);
    }

    /** Sorted by name. */
    public List<Roster> rosters() {
        return groups.values().stream().map(KeptGroup::roster).toList();
    }

    public Progress progress(String group) {
        return new Progress(
                List.copyOf(book.of(group).values()),
                staged.of(group).stream()
                        .map(StagedOffsets.Staged::place)
                        .distinct()
                        .sorted()
                        .toList());
    }

    /** Of every table that has had any. */
    public List<TableOffsets> offsetsByTable() {
        return book.byTable();
    }

    /** As {@link TableOffsets#version}. */
    public long offsetsVersion(TableId table) {
        return book.versionOf(table);
    }

    /** The tables whose offsets a transaction would change. */
    public Stream<TableId> tablesReadIn(TransactionId transaction) {
        return staged.in(transaction).map(each -> each.place().table());
    }

    /** Whether {@link ConsumerChange.ExpireConsumerGroups} has anything to do. */
    public boolean anyExpired(long nowMicros) {
        return groups.values().stream().anyMatch(group -> isDue(group, nowMicros));
    }

    private void check(ConsumerChange change) {
        if (change instanceof ConsumerChange.BeginGeneration begin) {
            checkRoomFor(begin.roster().group());
        } else if (change instanceof ConsumerChange.CommitOffsets commit) {
            checkRoomFor(commit.caller().group());
            new CommitRules(around, kept(commit.caller().group()), lastDrop).check(commit);
            growthBy(commit).checkFitsBeside(book.tally(), staged.tally());
        } else if (change instanceof ConsumerChange.DeleteOffsets delete) {
            checkExists(delete.group());
            delete.shards().forEach(shard -> CommitRules.checkOwned(around, shard.table()));
        } else if (change instanceof ConsumerChange.DeleteConsumerGroup delete) {
            checkExists(delete.group());
            if (isInUse(kept(delete.group()))) {
                throw new ForebayException(
                        ErrorCode.GROUP_IN_USE,
                        "Group '%s' cannot be deleted while it has members, or offsets in an unfinished transaction"
                                .formatted(delete.group()));
            }
            book.of(delete.group()).keySet().forEach(shard -> CommitRules.checkOwned(around, shard.table()));
        } else if (change instanceof ConsumerChange.FollowOffsets follow
                && !around.isFollowed(follow.offsets().table())) {
            throw new ForebayException(ErrorCode.CONFLICT, "The table is no longer followed");
        }
    }

    private void checkExists(String group) {
        if (!groups.containsKey(group)) {
            throw new ForebayException(ErrorCode.NOT_FOUND, "There is no consumer group '%s'".formatted(group));
        }
    }

    private void checkRoomFor(String group) {
        if (groups.size() >= GroupLimits.MAX_GROUPS && !groups.containsKey(group)) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "There are %d consumer groups, which is the limit; delete some".formatted(GroupLimits.MAX_GROUPS));
        }
    }

    private Tally growthBy(ConsumerChange.CommitOffsets commit) {
        Tally growth = new Tally();
        for (ShardOffset offset : commit.offsets()) {
            growth.add(offset);
            CommittedOffset replaced = book.of(commit.caller().group()).get(offset.place());
            if (replaced != null && commit.transaction().isEmpty()) {
                growth.remove(replaced.next());
            }
        }
        return growth;
    }

    private void commit(ConsumerChange.CommitOffsets commit) {
        String group = commit.caller().group();
        put(kept(group).usedAt(commit.nowMicros()));
        Set<TableShard> shards =
                commit.offsets().stream().map(ShardOffset::place).collect(Collectors.toSet());
        Stream<CommittedOffset> offsets =
                commit.offsets().stream().map(offset -> new CommittedOffset(offset, commit.nowMicros()));
        if (commit.transaction().isPresent()) {
            TransactionId id = commit.transaction().get();
            staged.remove(group, earlier -> earlier.transaction().equals(id) && shards.contains(earlier.place()));
            offsets.forEach(offset -> staged.add(new StagedOffsets.Staged(group, id, offset, false)));
        } else {
            staged.overtake(group, shards);
            offsets.forEach(offset -> book.put(group, offset));
        }
    }

    private void take(TableOffsets offsets) {
        book.replace(offsets);
        offsets.byGroup().keySet().forEach(group -> put(kept(group)));
    }

    /** A group that came as a copy may have had members until just now, so its retention begins here. */
    private void expire(long nowMicros) {
        for (KeptGroup group : List.copyOf(groups.values())) {
            String name = group.roster().group();
            if (!isDue(group, nowMicros)) {
                continue;
            }
            if (group.usedMicros() == 0 && !book.of(name).isEmpty()) {
                put(group.usedAt(nowMicros));
            } else {
                remove(name);
            }
        }
    }

    private boolean isDue(KeptGroup group, long nowMicros) {
        boolean hasOffsets = !book.of(group.roster().group()).isEmpty();
        Duration retention = hasOffsets ? GroupLimits.RETENTION : GroupLimits.RETENTION_WITHOUT_OFFSETS;
        return !isInUse(group)
                && !(hasOffsets && around.isStandby())
                && group.usedMicros() < nowMicros - TimeUnit.MICROSECONDS.convert(retention);
    }

    private boolean isInUse(KeptGroup group) {
        return group.hasMembers() || !staged.of(group.roster().group()).isEmpty();
    }

    private void remove(String group) {
        book.remove(group, shard -> true);
        groups.remove(group);
    }

    private KeptGroup changed(String name, UnaryOperator<Roster> step) {
        KeptGroup group = kept(name);
        return group.with(step.apply(group.roster()));
    }

    private KeptGroup kept(String name) {
        KeptGroup group = groups.get(name);
        return group != null ? group : KeptGroup.unused(name);
    }

    private void put(KeptGroup group) {
        groups.put(group.roster().group(), group);
    }
}
