package dev.forebay.cluster.members;

import dev.forebay.cluster.members.MemberCalls.Heartbeat;
import dev.forebay.log.ReplicatedLogs;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Member;
import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Who has been heard from since this master began to lead. None of it is stored: the next leader hears it anew. */
final class Roll {
    private static final Duration DOWN_AFTER = Duration.ofSeconds(5);
    private static final Duration LONGEST_WAIT_FOR_LISTED = Duration.ofSeconds(20);

    private final long beganNanos = System.nanoTime();
    private final Duration replaceAfter;
    private final Map<String, Report> reports = new ConcurrentHashMap<>();
    private final Map<String, Long> joinedNanos = new ConcurrentHashMap<>();

    /** A member's last heartbeat, and when it came. */
    record Report(Heartbeat heartbeat, long nanos) {}

    Roll(Duration replaceAfter) {
        this.replaceAfter = replaceAfter.compareTo(DOWN_AFTER) > 0 ? replaceAfter : DOWN_AFTER;
    }

    /** What the member said before its restart no longer holds. */
    void joined(String member) {
        joinedNanos.put(member, System.nanoTime());
        reports.remove(member);
    }

    void heard(Heartbeat heartbeat) {
        reports.put(heartbeat.member(), new Report(heartbeat, System.nanoTime()));
    }

    void forget(String member) {
        joinedNanos.remove(member);
        reports.remove(member);
    }

    long joinedNanos(String member) {
        return joinedNanos.getOrDefault(member, beganNanos);
    }

    /** False while members that are probably up have yet to be heard, since plans would pass them over. */
    boolean isComplete(ClusterMap map, List<NodeAddress> listed) {
        long now = System.nanoTime();
        boolean founding = map.groups().isEmpty() && now - beganNanos < LONGEST_WAIT_FOR_LISTED.toNanos();
        return !(founding
                        && listed.stream()
                                .anyMatch(master -> map.memberAt(master).isEmpty()))
                && map.members().keySet().stream()
                        .allMatch(id -> reports.containsKey(id) || now - joinedNanos(id) > DOWN_AFTER.toNanos());
    }

    /** @param masterLog as this node's own replica has it */
    Survey survey(MasterState state, ReplicatedLogs.Status masterLog) {
        long now = System.nanoTime();
        ClusterMap map = state.cluster();
        Map<String, Report> live = new HashMap<>();
        Set<String> gone = new HashSet<>();
        for (Member member : map.members().values()) {
            Report report = reports.get(member.id());
            long silentNanos = now - (report == null ? joinedNanos(member.id()) : report.nanos());
            if (member.superseded() || Duration.ofNanos(silentNanos).compareTo(replaceAfter) > 0) {
                gone.add(member.id());
            } else if (report != null && silentNanos < DOWN_AFTER.toNanos()) {
                live.put(member.id(), report);
            }
        }
        return new Survey(state, map, masterLog, live, gone);
    }
}
