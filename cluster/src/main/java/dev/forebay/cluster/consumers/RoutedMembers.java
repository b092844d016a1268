package dev.forebay.cluster.consumers;

import dev.forebay.cluster.decisions.Masters;
import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.master.state.MasterLog;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.GroupMembers;
import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Passes each call about members to the leading master, and answers those calls while this node leads. */
public final class RoutedMembers implements GroupMembers {
    private static final Duration LONGEST_ANSWER = Duration.ofSeconds(10);
    private static final PeerCall<Join, Joined> JOIN = new PeerCall<>("consumers.join", Join.class, Joined.class);
    private static final PeerCall<Sync, Synced> SYNC = new PeerCall<>("consumers.sync", Sync.class, Synced.class);
    private static final PeerCall<GroupCaller, Done> HEARTBEAT =
            new PeerCall<>("consumers.heartbeat", GroupCaller.class, Done.class);
    private static final PeerCall<GroupCaller, Done> LEAVE =
            new PeerCall<>("consumers.leave", GroupCaller.class, Done.class);
    private static final PeerCall<Named, Found> DESCRIBE =
            new PeerCall<>("consumers.describe", Named.class, Found.class);
    private static final PeerCall<All, Found> LIST = new PeerCall<>("consumers.list", All.class, Found.class);

    private final Masters masters;
    private final AtomicReference<@Nullable Term> term = new AtomicReference<>();

    record Joined(Optional<Generation> generation) {}

    record Sync(GroupCaller caller, Map<String, Opaque> assignments) {}

    record Synced(Optional<Opaque> assignment) {}

    record Done() {}

    record Named(String group) {}

    record All(boolean whole) {}

    record Found(List<Roster> groups) {}

    private record Term(MasterLog log, GroupCoordinator coordinator) {}

    public RoutedMembers(Masters masters) {
        this.masters = masters;
        masters.answer(JOIN, join -> new Joined(here().join(join)));
        masters.answer(SYNC, sync -> new Synced(here().sync(sync.caller(), sync.assignments())));
        masters.answer(HEARTBEAT, caller -> {
            here().heartbeat(caller);
            return new Done();
        });
        masters.answer(LEAVE, caller -> {
            here().leave(caller);
            return new Done();
        });
        masters.answer(
                DESCRIBE,
                named -> new Found(here().describe(named.group()).stream().toList()));
        masters.answer(LIST, all -> new Found(here().list(all.whole())));
    }

    /** Coordinates the groups of this log until the result is closed. */
    public AutoCloseable lead(MasterLog log, InstantSource clock) {
        Term begun = new Term(log, new GroupCoordinator(log, clock));
        GroupTimer timer = new GroupTimer(begun.coordinator());
        term.set(begun);
        return () -> {
            term.compareAndSet(begun, null);
            timer.close();
        };
    }

    @Override
    public Optional<Generation> join(Join join) {
        return masters.callRepeatable(JOIN, join, LONGEST_ANSWER).generation();
    }

    @Override
    public Optional<Opaque> sync(GroupCaller caller, Map<String, Opaque> assignments) {
        return masters.callRepeatable(SYNC, new Sync(caller, assignments), LONGEST_ANSWER)
                .assignment();
    }

    @Override
    public void heartbeat(GroupCaller caller) {
        masters.callRepeatable(HEARTBEAT, caller, LONGEST_ANSWER);
    }

    @Override
    public void leave(GroupCaller caller) {
        masters.callRepeatable(LEAVE, caller, LONGEST_ANSWER);
    }

    @Override
    public Optional<Roster> describe(String group) {
        return masters.callRepeatable(DESCRIBE, new Named(group), LONGEST_ANSWER).groups().stream()
                .findFirst();
    }

    @Override
    public List<Roster> list(boolean whole) {
        return masters.callRepeatable(LIST, new All(whole), LONGEST_ANSWER).groups();
    }

    @Override
    public Optional<NodeAddress> coordinator() {
        return Optional.of(masters.leader()
                .orElseThrow(() -> new ForebayException(ErrorCode.UNAVAILABLE, "No leading master is known just now")));
    }

    private GroupCoordinator here() {
        Term now = term.get();
        if (now == null || now.log().failure().isPresent()) {
            throw new ForebayException(ErrorCode.NOT_OWNER, "This master does not lead");
        }
        return now.coordinator();
    }
}
