package dev.forebay.master.state;

import dev.forebay.log.Journal;
import dev.forebay.master.topology.ClusterChange;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The decisions of one group's owner, each fenced by its epoch. One whose outcome is unknown could still be made at any
 * time, so the owner begins a new epoch before it relies on the state again.
 */
public final class GroupDecisions {
    private final Decisions decisions;
    private final int group;
    private final LongSupplier claim;
    private final AtomicLong doubts = new AtomicLong();
    private volatile long settledDoubts;
    private volatile long epoch;

    private GroupDecisions(Decisions decisions, int group, LongSupplier claim) {
        this.decisions = decisions;
        this.group = group;
        this.claim = claim;
        epoch = claim.getAsLong();
    }

    /** Of a single node, whose log is certain for as long as it works. */
    public static GroupDecisions alone(Decisions log) {
        return new GroupDecisions(log, Group.FIRST, () -> log.sync().cluster().epochOf(Group.FIRST));
    }

    /** Claims the group for the member that writes its journal. */
    public static GroupDecisions claim(Decisions decisions, int group, String member, Journal journal) {
        return new GroupDecisions(decisions, group, () -> {
            journal.confirm();
            return decisions.decide(new Decision.OfCluster(new ClusterChange.Claim(group, member, journal.term())));
        });
    }

    public int group() {
        return group;
    }

    public long epoch() {
        return epoch;
    }

    public MasterState state() {
        return decisions.state();
    }

    /** For what holds whoever says it. */
    public Decisions unfenced() {
        return decisions;
    }

    /** In every phase. */
    public List<TableState> tables() {
        return state().tablesIn(group);
    }

    public long decide(Decision decision) {
        checkStateIsCertain();
        long used = epoch;
        try {
            return decisions.decide(new Decision.ByOwner(group, used, decision));
        } catch (ForebayException e) {
            boolean refused = e.code() == ErrorCode.CONFLICT
                    || (e.code() == ErrorCode.NOT_OWNER && state().cluster().epochOf(group) == epoch);
            if (!refused) {
                doubts.incrementAndGet();
            }
            throw e;
        }
    }

    /** How many decisions have had an unknown outcome. */
    public long doubts() {
        return doubts.get();
    }

    /** Call this before undoing anything because the state does not mention it. */
    public void checkStateIsCertain() {
        if (doubts.get() != settledDoubts) {
            synchronized (this) {
                long seen = doubts.get();
                if (seen != settledDoubts) {
                    epoch = claim.getAsLong();
                    settledDoubts = seen;
                }
            }
        }
    }
}
