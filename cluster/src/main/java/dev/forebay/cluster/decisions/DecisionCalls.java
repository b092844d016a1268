package dev.forebay.cluster.decisions;

import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.MasterLog;
import dev.forebay.master.state.Verdict;
import java.time.Duration;
import java.util.UUID;

/** What nodes ask the leading master about its log. Each answer brings the asker's copy of the state up to date. */
final class DecisionCalls {
    /** How long the leader keeps a follower waiting for the next decision. */
    static final Duration POLL_HELD = Duration.ofSeconds(2);

    static final PeerCall<Who, Term> TERM = new PeerCall<>("master.term", Who.class, Term.class);
    static final PeerCall<After, MasterLog.News> POLL =
            new PeerCall<>("master.poll", After.class, MasterLog.News.class);
    static final PeerCall<After, MasterLog.News> SYNC =
            new PeerCall<>("master.sync", After.class, MasterLog.News.class);
    static final PeerCall<Proposal, Judged> DECIDE = new PeerCall<>("master.decide", Proposal.class, Judged.class);

    private DecisionCalls() {}

    record Who() {}

    record Term(long term) {}

    /** @param known the last decision in the asker's copy */
    record After(long known) {}

    record Proposal(UUID request, Decision decision, long known) {}

    record Judged(Verdict verdict, MasterLog.News news) {}
}
