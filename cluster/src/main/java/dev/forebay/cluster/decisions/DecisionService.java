package dev.forebay.cluster.decisions;

import dev.forebay.master.state.MasterLog;
import dev.forebay.master.state.Verdict;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Offers the master's log to every node, for as long as this one leads. */
public final class DecisionService {
    private final AtomicReference<@Nullable Leadership> leadership = new AtomicReference<>();

    private record Leadership(MasterLog log, long term) {}

    /** One for each node that is a master. */
    public DecisionService(Masters masters) {
        masters.answer(DecisionCalls.TERM, who -> {
            Leadership now = leading();
            now.log().sync();
            return new DecisionCalls.Term(now.term());
        });
        masters.answer(DecisionCalls.POLL, after -> {
            MasterLog log = leading().log();
            log.state().awaitAfter(after.known(), DecisionCalls.POLL_HELD);
            return log.newsAfter(after.known());
        });
        masters.answer(DecisionCalls.SYNC, after -> {
            MasterLog log = leading().log();
            log.sync();
            return log.newsAfter(after.known());
        });
        masters.answer(DecisionCalls.DECIDE, proposal -> {
            MasterLog log = leading().log();
            Verdict verdict = log.judge(proposal.request(), proposal.decision());
            return new DecisionCalls.Judged(verdict, log.newsAfter(proposal.known()));
        });
    }

    /**
     * Serves {@code log} until the result is closed, which leaves the log open.
     *
     * @param term of the log's journal
     */
    public AutoCloseable lead(MasterLog log, long term) {
        Leadership begun = new Leadership(log, term);
        leadership.set(begun);
        return () -> leadership.compareAndSet(begun, null);
    }

    /** Present while this node leads. */
    public Optional<MasterLog> log() {
        return Optional.ofNullable(leadership.get())
                .map(Leadership::log)
                .filter(log -> log.failure().isEmpty());
    }

    private Leadership leading() {
        Leadership now = leadership.get();
        if (now == null || now.log().failure().isPresent()) {
            throw new ForebayException(ErrorCode.NOT_OWNER, "This master does not lead");
        }
        return now;
    }
}
