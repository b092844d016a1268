package dev.forebay.cluster.consumers;

import static dev.forebay.cluster.consumers.GroupRig.GROUP;
import static dev.forebay.cluster.consumers.GroupRig.assertRefused;
import static dev.forebay.cluster.consumers.GroupRig.caller;
import static dev.forebay.cluster.consumers.GroupRig.member;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.master.consumers.ConsumerChange;
import dev.forebay.master.consumers.TableOffsets;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.transactions.TransactionChange;
import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.Micros;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;

class DecidedOffsetsTest {
    private static final GroupMember ANN = member("ann", "");
    private static final GroupMember BOB = member("bob", "");
    private static final GroupCaller OUTSIDER = GroupCaller.outsider(GROUP);

    private final GroupRig rig = new GroupRig();
    private final TableId table = rig.create("t", 2);

    @Test
    void onlyThePresentGenerationCommits() {
        rig.offsets.commit(OUTSIDER, at(1));
        rig.settle(ANN);
        assertRefused(ErrorCode.GROUP_IN_USE, "has members", () -> rig.offsets.commit(OUTSIDER, at(0)));

        rig.arrive(BOB);
        rig.offsets.commit(caller(ANN, 1), at(2));
        assertRefused(ErrorCode.UNKNOWN_MEMBER, "no member 'bob'", () -> rig.offsets.commit(caller(BOB, 1), at(9)));
        rig.rejoin(ANN);
        rig.restart();

        assertRefused(
                ErrorCode.STALE_GENERATION, "generation 2, not 1", () -> rig.offsets.commit(caller(ANN, 1), at(9)));
        assertRefused(
                ErrorCode.STALE_GENERATION, "generation 2, not 3", () -> rig.offsets.commit(caller(ANN, 3), at(9)));
        rig.members.leave(caller(ANN, 2));
        assertRefused(ErrorCode.UNKNOWN_MEMBER, "no member 'ann'", () -> rig.offsets.commit(caller(ANN, 2), at(9)));
        assertThat(rig.committed()).containsExactly(2L);
    }

    @Test
    void aCommitThatIsOvertakenOnItsWayToTheLogIsRefusedThere() {
        rig.settle(ANN);
        rig.before = decision -> {
            rig.before = next -> {};
            rig.rejoin(ANN);
        };

        assertRefused(
                ErrorCode.STALE_GENERATION, "generation 2, not 1", () -> rig.offsets.commit(caller(ANN, 1), at(5)));
        assertThat(rig.committed()).isEmpty();
    }

    @Test
    void aTableUnderAnOldNameGetsNoneOfTheOldOffsets() {
        rig.settle(ANN);
        rig.offsets.commit(caller(ANN, 1), at(70));

        rig.drop(table);
        List<ShardOffset> byName = List.of(new ShardOffset(rig.create("t", 2), 0, 71, ""));
        rig.restart();

        assertRefused(ErrorCode.NOT_FOUND, "was dropped", () -> rig.offsets.commit(caller(ANN, 1), at(71)));
        assertRefused(
                ErrorCode.STALE_GENERATION,
                "Table t was created after",
                () -> rig.offsets.commit(caller(ANN, 1), byName));
        assertThat(rig.committed()).isEmpty();
        rig.offsets.commit(caller(ANN, rig.settle(ANN)), byName);
        assertThat(rig.committed()).containsExactly(71L);
    }

    @Test
    void offsetsInATransactionTakeEffectWithItsCommitAndSettleWithItsRows() {
        TransactionId id = begin("a");
        rig.offsets.commitIn(id, OUTSIDER, at(4));
        rig.offsets.commitIn(id, OUTSIDER, at(5));
        change(new TransactionChange.Prepare(id, List.of(table), micros()));
        rig.restart();
        assertThat(rig.committed()).isEmpty();
        assertRefused(ErrorCode.INVALID_ARGUMENT, "is not open", () -> rig.offsets.commitIn(id, OUTSIDER, at(6)));
        assertRefused(ErrorCode.GROUP_IN_USE, "unfinished transaction", () -> rig.offsets.deleteGroup(GROUP));

        long decided = change(new TransactionChange.Commit(id, micros()));
        rig.restart();

        assertThat(rig.committed()).containsExactly(5L);
        assertThat(rig.offsets.progress(GROUP).unsettled()).containsExactly(new TableShard(table, 0));
        rig.offsets.commit(OUTSIDER, at(7));
        change(new TransactionChange.Applied(List.of(table), decided));
        assertThat(rig.offsets.progress(GROUP).unsettled()).isEmpty();
        assertThat(rig.committed()).containsExactly(7L);
    }

    @Test
    void anAbortATimeOutOrANewerWriterDropsThem() {
        TransactionId aborted = begin("a");
        TransactionId fenced = begin("b");
        TransactionId late = begin("c");
        List.of(aborted, fenced, late).forEach(id -> rig.offsets.commitIn(id, OUTSIDER, at(5)));

        change(new TransactionChange.Abort(aborted, micros()));
        begin("b");
        assertThat(rig.offsets.progress(GROUP).unsettled()).hasSize(1);
        change(new TransactionChange.Expire(micros() + 2_000_000));

        assertThat(rig.offsets.progress(GROUP)).isEqualTo(new Progress(List.of(), List.of()));
        assertRefused(ErrorCode.FENCED, "is not open", () -> rig.offsets.commitIn(fenced, OUTSIDER, at(5)));
        assertRefused(ErrorCode.ABORTED, "is not open", () -> rig.offsets.commitIn(late, OUTSIDER, at(5)));
    }

    @Test
    void theOffsetThatWasGivenLastWinsWhicheverIsCommittedLast() {
        TransactionId first = begin("a");
        TransactionId second = begin("b");
        rig.offsets.commitIn(
                first, OUTSIDER, List.of(new ShardOffset(table, 0, 1, ""), new ShardOffset(table, 1, 1, "")));
        rig.offsets.commitIn(second, OUTSIDER, at(2));
        rig.offsets.commit(OUTSIDER, List.of(new ShardOffset(table, 1, 3, "")));

        for (TransactionId id : List.of(second, first)) {
            change(new TransactionChange.Prepare(id, List.of(), micros()));
            change(new TransactionChange.Commit(id, micros()));
        }

        assertThat(rig.committed()).containsExactly(2L, 3L);
    }

    @Test
    void anIdleGroupExpiresAndOneWithMembersDoesNot() {
        rig.offsets.commit(caller(ANN, rig.settle(ANN)), at(1));
        rig.decide(new Decision.OfConsumers(new ConsumerChange.ExpireConsumerGroups(Long.MAX_VALUE)));
        rig.members.leave(caller(ANN, 1));
        rig.members.join(new Join("passing", "consumer", BOB, true));
        rig.members.leave(new GroupCaller("passing", "bob", "", 1));

        rig.pass(Duration.ofMinutes(9));
        assertThat(rig.members.list(false)).extracting(Roster::group).containsExactly(GROUP, "passing");
        rig.pass(Duration.ofDays(6));
        assertThat(rig.members.list(false)).extracting(Roster::group).containsExactly(GROUP);
        assertThat(rig.committed()).containsExactly(1L);
        rig.pass(Duration.ofDays(1));

        assertThat(rig.members.list(false)).isEmpty();
        assertThat(rig.committed()).isEmpty();
    }

    @Test
    void aGroupFromACopyGetsAWholeRetentionHoweverOldItsCommitsAre() {
        CommittedOffset old = new CommittedOffset(at(3).get(0), 1);
        MasterState.Image now = rig.state().image();
        rig.state()
                .restore(new MasterState.Image(
                        now.decided(),
                        now.nextTableId(),
                        now.databases(),
                        now.tables(),
                        now.cluster(),
                        List.of(new TableOffsets(table, 1, Map.of(GROUP, List.of(old))))));

        rig.pass(Duration.ofMinutes(1));
        rig.pass(Duration.ofDays(6));
        assertThat(rig.committed()).containsExactly(3L);
        rig.pass(Duration.ofDays(2));
        assertThat(rig.committed()).isEmpty();
    }

    @Test
    void deletingTakesAnEmptyGroupOrSomeOffsets() {
        assertRefused(ErrorCode.NOT_FOUND, "no consumer group 'billing'", () -> rig.offsets.deleteGroup(GROUP));
        rig.offsets.commit(
                caller(ANN, rig.settle(ANN)),
                List.of(new ShardOffset(table, 0, 1, ""), new ShardOffset(table, 1, 2, "")));
        assertRefused(ErrorCode.GROUP_IN_USE, "has members", () -> rig.offsets.deleteGroup(GROUP));

        rig.offsets.deleteOffsets(GROUP, List.of(new TableShard(table, 0)));
        assertThat(rig.committed()).containsExactly(2L);
        rig.members.leave(caller(ANN, 1));
        rig.offsets.deleteGroup(GROUP);

        assertThat(rig.committed()).isEmpty();
        assertThat(rig.members.describe(GROUP)).isEmpty();
    }

    @Test
    void aBadOffsetStoresNoneOfItsCommitAndIsNeverLogged() {
        rig.before = decision -> {
            throw new AssertionError(decision);
        };
        BiFunction<Integer, Long, ThrowableAssert.ThrowingCallable> commit = (shard, offset) ->
                () -> rig.offsets.commit(OUTSIDER, List.of(at(1).get(0), new ShardOffset(table, shard, offset, "")));

        assertRefused(ErrorCode.NOT_FOUND, "Table t has no shard 2", commit.apply(2, 0L));
        assertRefused(ErrorCode.INVALID_ARGUMENT, "offset -1 in shard 1", commit.apply(1, -1L));
        assertRefused(
                ErrorCode.LIMIT_EXCEEDED,
                "4096 characters",
                () -> rig.offsets.commit(OUTSIDER, List.of(new ShardOffset(table, 0, 0, "x".repeat(4097)))));
    }

    @Test
    void atEachLimitGroupsGoOnAndNothingIsAdded() {
        TableId wide = rig.create("wide", 10);
        List<ShardOffset> noted = List.of(new ShardOffset(wide, 0, 1, "x".repeat(GroupLimits.MAX_METADATA_CHARS)));
        List<ShardOffset> ten = IntStream.range(0, 10)
                .mapToObj(shard -> new ShardOffset(wide, shard, 1, ""))
                .toList();
        IntStream.range(0, 2048).forEach(nth -> rig.offsets.commit(GroupCaller.outsider("g" + nth), noted));
        assertRefused(
                ErrorCode.LIMIT_EXCEEDED, "characters of metadata in all", () -> rig.offsets.commit(OUTSIDER, noted));

        IntStream.range(0, GroupLimits.MAX_GROUPS)
                .forEach(nth -> rig.offsets.commit(GroupCaller.outsider("g" + nth), ten));

        GroupCaller known = GroupCaller.outsider("g0");
        assertRefused(ErrorCode.LIMIT_EXCEEDED, "10000 consumer groups", () -> rig.offsets.commit(OUTSIDER, at(1)));
        assertRefused(ErrorCode.LIMIT_EXCEEDED, "10000 consumer groups", () -> rig.arrive(ANN));
        assertRefused(ErrorCode.LIMIT_EXCEEDED, "100000 offsets", () -> rig.offsets.commit(known, at(1)));
        rig.offsets.commit(known, noted);
        rig.drop(wide);
        rig.offsets.commit(known, at(1));
    }

    private List<ShardOffset> at(long offset) {
        return List.of(new ShardOffset(table, 0, offset, ""));
    }

    @CanIgnoreReturnValue
    private TransactionId begin(String name) {
        return new TransactionId(
                change(new TransactionChange.Begin(name, UUID.randomUUID(), false, 7, micros(), 1_000_000)), 7);
    }

    @CanIgnoreReturnValue
    private long change(TransactionChange change) {
        return rig.decide(new Decision.OfTransactions(change));
    }

    private long micros() {
        return Micros.of(rig.now());
    }
}
