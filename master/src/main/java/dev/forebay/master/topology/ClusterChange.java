package dev.forebay.master.topology;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** One step from a {@link ClusterMap} to the next. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface ClusterChange {
    /**
     * The first member gives the cluster its id and its warehouse. A member that is known keeps its {@code leaving}, and
     * a new one supersedes any that had its address.
     */
    record Register(Member member, String clusterId, String warehouse) implements ClusterChange {}

    record SetLeaving(String member, boolean leaving) implements ClusterChange {}

    /** Of a member that no group needs. */
    record RemoveMember(String member) implements ClusterChange {}

    /** Its first founder is its home. */
    record FoundGroup(int group, List<String> founders) implements ClusterChange {}

    record PlanGroup(int group, List<String> replicas, String home, boolean takesTables) implements ClusterChange {}

    /** The group's log has just these replicas, so the retiring ones may be deleted. */
    record SettleGroup(int group, List<String> replicas) implements ClusterChange {}

    /** Of a group that has no tables, and takes none. */
    record DissolveGroup(int group) implements ClusterChange {}

    /** Begins an epoch, unless the group has had an owner in a later term of its log. */
    record Claim(int group, String member, long term) implements ClusterChange {}
}
