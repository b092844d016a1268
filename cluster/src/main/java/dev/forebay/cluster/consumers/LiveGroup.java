package dev.forebay.cluster.consumers;

import dev.forebay.cluster.consumers.Seats.Seat;
import dev.forebay.master.consumers.ConsumerChange;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.GroupPhase;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.Micros;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * One group that has members, for one thread at a time. Each generation, its assignments and each departure are in the
 * master's log before any member hears of them, so the next coordinator goes on from there.
 *
 * <pre>
 * EMPTY, ASSIGNING, STABLE -- a member joins, leaves or falls silent -> JOINING
 * JOINING -- all have joined, or the time for it is up -> ASSIGNING, in the next generation
 * ASSIGNING -- the leader syncs -> STABLE
 * STABLE -- a static member starts anew and wants the same -> STABLE
 * any -- the last member goes -> EMPTY
 * </pre>
 */
final class LiveGroup {
    private final String name;
    private final Means means;
    private Seats seats;

    /** As the log has it. */
    private Roster roster;

    private String protocolType = "";
    private boolean joining;
    private long phaseSinceMillis;
    private long assignmentBytes;
    private long countedBytes;

    /**
     * What all groups of a coordinator share.
     *
     * @param nowMillis the coordinator's own time, by which sessions end
     * @param allBytes the weight of all groups
     */
    record Means(ConsumerLog log, InstantSource clock, LongSupplier nowMillis, AtomicLong allBytes) {}

    LiveGroup(String name, Means means) {
        this.name = name;
        this.means = means;
        seats = new Seats(name);
        roster = Roster.empty(name);
        load();
    }

    boolean isEmpty() {
        return seats.all().isEmpty();
    }

    Optional<Generation> join(Join join) {
        GroupMember member = join.member();
        Optional<Seat> before = join.newcomer() && seats.find(member.id()).isEmpty()
                ? seats.holderOf(member.instance())
                : Optional.of(seats.of(new GroupCaller(name, member.id(), member.instance(), roster.generation())));
        Optional<Seat> asksAgain =
                before.filter(seat -> seat.joined && (joining || !seat.hasAssignment) && seat.member.equals(member));
        if (asksAgain.isPresent()) {
            asksAgain.get().heardMillis = now();
        } else {
            admit(join, before);
        }
        return joining ? Optional.empty() : Optional.of(generationFor(member.id()));
    }

    Optional<Opaque> sync(GroupCaller caller, Map<String, Opaque> assignments) {
        Seat seat = hear(caller);
        if (!joining
                && roster.phase() == GroupPhase.ASSIGNING
                && roster.leader().equals(caller.member())) {
            assign(assignments);
        }
        // Even if the next rebalance has begun: a member that gives up shards in steps must not miss one.
        Optional<Opaque> own = Optional.ofNullable(roster.assignments().get(caller.member()));
        if (own.isEmpty() && joining) {
            throw rebalancing();
        }
        seat.hasAssignment = own.isPresent();
        return own;
    }

    void heartbeat(GroupCaller caller) {
        hear(caller);
        if (joining) {
            throw rebalancing();
        }
    }

    void leave(GroupCaller caller) {
        Seat seat = seats.holderOf(caller.instance())
                .filter(holder -> caller.member().isEmpty())
                .orElseGet(() -> seats.of(caller));
        remove(List.of(seat.member.id()));
    }

    /** Removes the members that are silent, or that keep the others waiting for too long. */
    void expire() {
        long now = now();
        remove(seats.ids(seat -> now - seat.heardMillis > seat.member.sessionMillis()));
        boolean overdue = (joining || roster.phase() == GroupPhase.ASSIGNING)
                && seats.all().stream().allMatch(seat -> now - phaseSinceMillis > seat.member.rebalanceMillis());
        if (overdue && joining) {
            // A static member keeps its share for as long as its session lasts.
            remove(seats.ids(seat -> !seat.joined && !seat.isStatic()));
            if (joining && seats.all().stream().anyMatch(seat -> seat.joined)) {
                beginGeneration();
            }
        } else if (overdue) {
            remove(seats.ids(seat -> seat.member.id().equals(roster.leader())));
        }
    }

    Roster describe() {
        return joining
                ? new Roster(
                        name,
                        GroupPhase.JOINING,
                        roster.generation(),
                        protocolType,
                        roster.protocol(),
                        roster.leader(),
                        seats.members(),
                        roster.assignments())
                : roster;
    }

    private void admit(Join join, Optional<Seat> before) {
        GroupMember member = join.member();
        seats.checkFits(join, protocolType, before);
        long growth = member.weightBytes()
                - before.map(seat -> seat.member.weightBytes()).orElse(0L);
        checkRoom("members", seats.weightBytes() + growth, growth);
        Optional<GroupMember> replaced =
                before.map(seat -> seat.member).filter(old -> !old.id().equals(member.id()));
        if (replaced.isPresent()) {
            record(new ConsumerChange.ReplaceConsumer(name, replaced.get().id(), member));
            seats.remove(replaced.get().id());
        }
        Seat seat = new Seat(member, now());
        seats.put(seat);
        boolean takesOver =
                replaced.filter(old -> old.interest() == member.interest()).isPresent()
                        && !joining
                        && roster.phase() == GroupPhase.STABLE
                        && join.protocolType().equals(protocolType)
                        && seats.chooseProtocol().equals(roster.protocol());
        protocolType = join.protocolType();
        if (!takesOver) {
            beginJoining();
        }
        seat.joined = true;
        weigh();
        beginGenerationIfAllJoined();
    }

    private void remove(List<String> members) {
        if (members.isEmpty()) {
            return;
        }
        record(new ConsumerChange.RemoveConsumers(
                name, members, Micros.of(means.clock().instant())));
        members.forEach(seats::remove);
        weigh();
        beginJoining();
        beginGenerationIfAllJoined();
    }

    private void beginJoining() {
        if (!joining) {
            joining = true;
            phaseSinceMillis = now();
            seats.all().forEach(seat -> seat.joined = false);
        }
    }

    private void beginGenerationIfAllJoined() {
        if (isEmpty()) {
            joining = false;
        } else if (joining && seats.all().stream().allMatch(seat -> seat.joined)) {
            beginGeneration();
        }
    }

    private void beginGeneration() {
        List<String> joined = seats.ids(seat -> seat.joined);
        record(new ConsumerChange.BeginGeneration(new Roster(
                name,
                GroupPhase.ASSIGNING,
                roster.generation() + 1,
                protocolType,
                seats.chooseProtocol(),
                joined.contains(roster.leader()) ? roster.leader() : joined.get(0),
                seats.members(),
                Map.of())));
        joining = false;
        phaseSinceMillis = now();
        seats.all().forEach(seat -> seat.hasAssignment = false);
    }

    private void assign(Map<String, Opaque> given) {
        Map<String, Opaque> assignments = new HashMap<>();
        roster.members().forEach(member -> assignments.put(member.id(), given.getOrDefault(member.id(), Opaque.EMPTY)));
        checkRoom("assignments", bytesOf(assignments), bytesOf(assignments));
        record(new ConsumerChange.AssignShares(name, assignments));
    }

    private Generation generationFor(String member) {
        List<Generation.Subscribed> subscriptions = member.equals(roster.leader())
                ? roster.members().stream()
                        .map(each -> new Generation.Subscribed(
                                each.id(),
                                each.instance(),
                                each.subscription(roster.protocol()).orElse(Opaque.EMPTY)))
                        .toList()
                : List.of();
        return new Generation(
                roster.generation(),
                roster.protocol(),
                roster.leader(),
                subscriptions,
                roster.phase() == GroupPhase.STABLE);
    }

    private Seat hear(GroupCaller caller) {
        Seat seat = seats.of(caller);
        caller.checkGeneration(roster.generation());
        seat.heardMillis = now();
        return seat;
    }

    private void checkRoom(String what, long groupBytes, long growth) {
        if (groupBytes > GroupLimits.MAX_GROUP_BYTES
                || (growth > 0 && means.allBytes().get() + growth > GroupLimits.MAX_MEMBERSHIP_BYTES)) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The %s of group '%s' would take %d bytes. The limit is %d MiB, and %d MiB for all groups together"
                            .formatted(
                                    what,
                                    name,
                                    groupBytes,
                                    GroupLimits.MAX_GROUP_BYTES >> 20,
                                    GroupLimits.MAX_MEMBERSHIP_BYTES >> 20));
        }
    }

    /** After a failure the group is as a new coordinator would find it. */
    private void record(ConsumerChange change) {
        try {
            means.log().record(change);
        } catch (RuntimeException failure) {
            load();
            throw failure;
        }
        readRoster();
    }

    private void load() {
        seats = new Seats(name);
        readRoster();
        protocolType = roster.protocolType();
        joining = roster.phase() == GroupPhase.JOINING;
        phaseSinceMillis = now();
        for (GroupMember member : roster.members()) {
            Seat seat = new Seat(member, now());
            seat.joined = !joining;
            seat.hasAssignment = roster.phase() == GroupPhase.STABLE;
            seats.put(seat);
        }
        weigh();
    }

    private void readRoster() {
        roster = means.log().read(consumers -> consumers.roster(name)).orElseGet(() -> Roster.empty(name));
        assignmentBytes = bytesOf(roster.assignments());
        weigh();
    }

    private void weigh() {
        long bytes = seats.weightBytes() + assignmentBytes;
        means.allBytes().addAndGet(bytes - countedBytes);
        countedBytes = bytes;
    }

    private static long bytesOf(Map<String, Opaque> assignments) {
        return assignments.values().stream()
                .mapToLong(assignment -> assignment.bytes().length)
                .sum();
    }

    private long now() {
        return means.nowMillis().getAsLong();
    }

    private ForebayException rebalancing() {
        return new ForebayException(ErrorCode.REBALANCING, "Group '%s' is rebalancing; join it again".formatted(name));
    }
}
