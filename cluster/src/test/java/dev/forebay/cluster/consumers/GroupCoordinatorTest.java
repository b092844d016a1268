package dev.forebay.cluster.consumers;

import static dev.forebay.cluster.consumers.GroupRig.GROUP;
import static dev.forebay.cluster.consumers.GroupRig.assertRefused;
import static dev.forebay.cluster.consumers.GroupRig.caller;
import static dev.forebay.cluster.consumers.GroupRig.member;
import static dev.forebay.cluster.consumers.GroupRig.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.GroupPhase;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GroupCoordinatorTest {
    private static final GroupMember ANN = member("ann", "");
    private static final GroupMember BOB = member("bob", "");
    private static final Duration MOST_OF_A_SESSION = Duration.ofMillis(GroupRig.SESSION_MILLIS - 1000);

    private final GroupRig rig = new GroupRig();

    @Test
    void aGenerationWaitsForEveryMemberAndThenForItsLeader() {
        assertThat(rig.settle(ANN)).isEqualTo(1);

        assertThat(rig.arrive(BOB)).isEmpty();
        assertThat(rig.roster().phase()).isEqualTo(GroupPhase.JOINING);
        assertRefused(ErrorCode.REBALANCING, "join it again", () -> rig.members.heartbeat(caller(ANN, 1)));
        assertThat(rig.rejoin(ANN).orElseThrow().subscriptions())
                .extracting(Generation.Subscribed::subscription)
                .containsExactly(text("ann"), text("bob"));
        assertThat(rig.rejoin(BOB)).contains(new Generation(2, "range", "ann", List.of(), false));

        assertThat(rig.members.sync(caller(BOB, 2), Map.of("bob", text("all")))).isEmpty();
        assertThat(rig.members.sync(caller(ANN, 2), Map.of("bob", text("some"), "nobody", text("x"))))
                .contains(Opaque.EMPTY);
        assertThat(rig.rejoin(BOB).orElseThrow().number())
                .as("a repeat starts nothing")
                .isEqualTo(2);
        assertThat(rig.members.sync(caller(BOB, 2), Map.of())).contains(text("some"));
        assertThat(rig.roster().assignments()).containsOnlyKeys("ann", "bob");
        assertRefused(
                ErrorCode.STALE_GENERATION, "in generation 2, not 1", () -> rig.members.heartbeat(caller(ANN, 1)));
    }

    @Test
    void aMemberGetsItsAssignmentThoughTheNextRebalanceHasBegun() {
        rig.settle(ANN);
        rig.arrive(BOB);
        rig.rejoin(ANN);
        rig.members.sync(caller(ANN, 2), Map.of("bob", text("some")));
        rig.rejoin(ANN);

        assertThat(rig.members.sync(caller(BOB, 2), Map.of())).contains(text("some"));
        assertRefused(ErrorCode.REBALANCING, "rebalancing", () -> rig.members.heartbeat(caller(BOB, 2)));
    }

    @Test
    void aSilentMemberIsRemovedAndCanOnlyReturnAsANewcomer() {
        int generation = rig.settle(ANN, BOB);
        rig.pass(MOST_OF_A_SESSION);
        rig.members.heartbeat(caller(BOB, generation));
        assertThat(rig.ids()).containsExactly("ann", "bob");

        rig.pass(MOST_OF_A_SESSION);

        assertThat(rig.ids()).containsExactly("bob");
        assertRefused(ErrorCode.UNKNOWN_MEMBER, "has no member 'ann'", () -> rig.rejoin(ANN));
        assertThat(rig.rejoin(BOB).orElseThrow().leader()).isEqualTo("bob");
    }

    @Test
    void oneThatBeatsButNeverJoinsIsRemovedUnlessItIsStatic() {
        GroupMember fixed = member("fixed", "one");
        int generation = rig.settle(fixed, ANN, BOB);

        for (int waited = 0; waited < GroupRig.REBALANCE_MILLIS; waited += (int) MOST_OF_A_SESSION.toMillis()) {
            assertThat(rig.rejoin(BOB)).isEmpty();
            for (GroupMember late : List.of(fixed, ANN)) {
                assertRefused(
                        ErrorCode.REBALANCING, "rebalancing", () -> rig.members.heartbeat(caller(late, generation)));
            }
            rig.pass(MOST_OF_A_SESSION);
        }

        assertThat(rig.rejoin(BOB).orElseThrow().leader()).isEqualTo("bob");
        assertThat(rig.ids()).containsExactly("fixed", "bob");
    }

    @Test
    void aLeaderThatNeverAssignsIsRemoved() {
        rig.settle(ANN);
        rig.arrive(BOB);
        rig.rejoin(ANN);

        for (int waited = 0; waited < GroupRig.REBALANCE_MILLIS; waited += (int) MOST_OF_A_SESSION.toMillis()) {
            rig.members.heartbeat(caller(ANN, 2));
            assertThat(rig.members.sync(caller(BOB, 2), Map.of())).isEmpty();
            rig.pass(MOST_OF_A_SESSION);
        }

        assertRefused(ErrorCode.REBALANCING, "rebalancing", () -> rig.members.sync(caller(BOB, 2), Map.of()));
        assertThat(rig.ids()).containsExactly("bob");
    }

    @Test
    void aStaticMemberReturnsToItsShareWithNoRebalanceAndFencesItsFormerSelf() {
        TableId table = rig.create("t", 1);
        GroupMember first = member("first", "one");
        GroupMember second = member("second", "one");
        int generation = rig.settle(first, BOB);

        Generation found = rig.arrive(second).orElseThrow();
        rig.restart();

        assertThat(List.of(found.number(), found.leader(), found.assigned()))
                .isEqualTo(List.of(generation, "second", true));
        assertThat(rig.members.sync(caller(second, generation), Map.of())).contains(text("for first"));
        rig.members.heartbeat(caller(BOB, generation));
        assertRefused(ErrorCode.MEMBER_REPLACED, "taken the name 'one'", () -> rig.rejoin(first));
        assertRefused(
                ErrorCode.MEMBER_REPLACED,
                "taken the name 'one'",
                () -> rig.offsets.commit(caller(first, generation), List.of(new ShardOffset(table, 0, 1, ""))));

        rig.members.leave(new GroupCaller(GROUP, "", "one", -1));
        assertThat(rig.ids()).containsExactly("bob");
    }

    @Test
    void aStaticMemberThatReturnsForOtherTablesStartsARebalance() {
        GroupMember first = member("first", "one");
        rig.settle(first, BOB);

        assertThat(rig.arrive(new GroupMember("second", "one", "", "", 5000, 5000, 7, first.protocols())))
                .isEmpty();
    }

    @Test
    void theMembersVoteAmongTheProtocolsThatAllKnow() {
        rig.settle(
                member("a", "", "own", "range", "sticky"),
                member("b", "", "sticky", "range"),
                member("c", "", "sticky", "range"));

        assertThat(rig.roster().protocol()).isEqualTo("sticky");
        assertRefused(
                ErrorCode.INCOMPATIBLE_MEMBER,
                "share the protocols [range, sticky]",
                () -> rig.arrive(member("d", "", "own")));
        assertRefused(
                ErrorCode.INCOMPATIBLE_MEMBER,
                "of type 'connect'",
                () -> rig.members.join(new Join(GROUP, "connect", ANN, true)));
        assertThat(rig.roster().phase()).isEqualTo(GroupPhase.STABLE);
    }

    @Test
    void aNewCoordinatorGoesOnWithNoRebalanceAndStillEndsSessions() {
        int generation = rig.settle(ANN, BOB);
        rig.pass(MOST_OF_A_SESSION);

        rig.restart();
        rig.pass(MOST_OF_A_SESSION);

        rig.members.heartbeat(caller(ANN, generation));
        assertThat(rig.members.sync(caller(ANN, generation), Map.of())).contains(text("for ann"));
        rig.pass(MOST_OF_A_SESSION);
        assertThat(rig.ids()).containsExactly("ann");
    }

    @Test
    void aGenerationThatCouldNotBeRecordedIsToldToNobody() {
        rig.settle(ANN);
        rig.arrive(BOB);
        rig.before = decision -> {
            throw new ForebayException(ErrorCode.DISK_FULL, "The disk is full");
        };

        assertRefused(ErrorCode.DISK_FULL, "full", () -> rig.rejoin(ANN));

        assertRefused(ErrorCode.UNKNOWN_MEMBER, "no member 'bob'", () -> rig.rejoin(BOB));
        rig.members.heartbeat(caller(ANN, 1));
    }

    @Test
    void membersAndTheirBytesAreLimitedAndLeavingMakesRoom() {
        for (int nth = 0; nth < GroupLimits.MAX_MEMBERS; nth++) {
            rig.arrive(member("m" + nth, ""));
        }
        assertRefused(ErrorCode.LIMIT_EXCEEDED, "has 1000 members", () -> rig.arrive(ANN));
        assertRefused(
                ErrorCode.LIMIT_EXCEEDED,
                "The members of group 'large' would take",
                () -> rig.members.join(heavy("large", GroupLimits.MAX_GROUP_BYTES)));
        int most = GroupLimits.MAX_GROUP_BYTES - 1000;
        IntStream.range(0, 7).forEach(nth -> rig.members.join(heavy("g" + nth, most)));
        assertRefused(ErrorCode.LIMIT_EXCEEDED, "32 MiB for all groups", () -> rig.members.join(heavy("last", most)));

        rig.members.leave(new GroupCaller("g0", "heavy", "", 1));

        assertThat(rig.members.join(heavy("last", most))).isPresent();
        assertRefused(
                ErrorCode.LIMIT_EXCEEDED,
                "The assignments of group 'last'",
                () -> rig.members.sync(
                        new GroupCaller("last", "heavy", "", 1), Map.of("heavy", Opaque.of(new byte[most]))));
    }

    @Test
    void aMalformedJoinIsRefusedAndLeavesNoGroup() {
        assertRefused(
                ErrorCode.INVALID_ARGUMENT,
                "1 to 500 characters",
                () -> rig.members.join(new Join("", "consumer", ANN, true)));
        assertRefused(
                ErrorCode.INVALID_ARGUMENT,
                "from 1 s to 30 minutes",
                () -> rig.arrive(new GroupMember("a", "", "", "", 999, 1, 0, ANN.protocols())));
        assertRefused(
                ErrorCode.INCOMPATIBLE_MEMBER,
                "1 to 16 protocols",
                () -> rig.arrive(new GroupMember("a", "", "", "", 1000, 1, 0, List.of())));
        assertRefused(ErrorCode.UNKNOWN_MEMBER, "no member", () -> rig.members.heartbeat(caller(ANN, 1)));

        assertThat(rig.members.list(true)).isEmpty();
    }

    private static Join heavy(String group, int bytes) {
        List<GroupMember.Protocol> protocols = List.of(new GroupMember.Protocol("range", Opaque.of(new byte[bytes])));
        return new Join(group, "consumer", new GroupMember("heavy", "", "", "", 5000, 5000, 0, protocols), true);
    }
}
