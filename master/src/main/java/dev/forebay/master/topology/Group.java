package dev.forebay.master.topology;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replicated log, and the tables whose changes it carries.
 *
 * @param founders the members that began the log, until it has had an owner
 * @param replicas the members that are to hold it
 * @param retiring members that are to give it up, but may still vote in it
 * @param home the member that leads it when it can
 * @param owner the member that last claimed it, in that term of the log
 * @param epoch the number of the decision that granted that claim
 */
public record Group(
        int id,
        List<String> founders,
        List<String> replicas,
        List<String> retiring,
        String home,
        @Nullable String owner,
        long term,
        long epoch,
        boolean takesTables) {
    /** The only group of a single node. */
    public static final int FIRST = 1;

    public Group {
        founders = List.copyOf(founders);
        replicas = List.copyOf(replicas);
        retiring = List.copyOf(retiring);
    }

    /** Whether the member must keep its replica. */
    public boolean needs(String member) {
        return replicas.contains(member) || retiring.contains(member);
    }

    Group planned(ClusterChange.PlanGroup plan) {
        List<String> outgoing = Stream.concat(retiring.stream(), replicas.stream())
                .filter(member -> !plan.replicas().contains(member))
                .toList();
        return new Group(id, founders, plan.replicas(), outgoing, plan.home(), owner, term, epoch, plan.takesTables());
    }

    Group settled() {
        return new Group(id, founders, replicas, List.of(), home, owner, term, epoch, takesTables);
    }

    Group claimed(ClusterChange.Claim claim, long number) {
        return new Group(id, List.of(), replicas, retiring, home, claim.member(), claim.term(), number, takesTables);
    }
}
