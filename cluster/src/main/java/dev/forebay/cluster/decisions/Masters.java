package dev.forebay.cluster.decisions;

import static java.util.Objects.requireNonNull;

import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Calls whichever master leads. A slow leader is waited for, and one that is paused or cut off is left as soon as
 * another says that it leads, so no time-out has to tell the two apart.
 */
public final class Masters implements AutoCloseable {
    private static final Duration LOOK_AROUND_EVERY = Duration.ofMillis(250);

    private final Peers peers;
    private final NodeAddress self;
    private final LeaderSearch search;
    private final Map<String, Function<Object, Object>> ownHandlers = new ConcurrentHashMap<>();
    private final ExecutorService calls = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "forebay-master-call");
        thread.setDaemon(true);
        return thread;
    });

    /** Sends nothing until it is used. */
    public Masters(Peers peers, NodeAddress self, List<NodeAddress> listed) {
        this.peers = peers;
        this.self = self;
        search = new LeaderSearch(
                listed, calls, (node, maxWait) -> askAt(node, DecisionCalls.TERM, new DecisionCalls.Who(), maxWait));
    }

    /** Answers other nodes, and this one in process. The handler throws {@code NOT_OWNER} unless this node leads. */
    public <Q, A> void answer(PeerCall<Q, A> call, Function<Q, A> handler) {
        ownHandlers.put(call.name(), question -> handler.apply(call.question().cast(question)));
        peers.answer(call, handler);
    }

    /** Gives {@code UNAVAILABLE} if no leader took the question in time, and {@code OUTCOME_UNKNOWN} if its answer is lost. */
    public <Q, A> A call(PeerCall<Q, A> call, Q question, Duration maxWait) {
        return untilAnswered(call, question, maxWait, Duration.ZERO, false);
    }

    /** As {@link #call}, for a question that may be asked twice. A lost answer is asked for again. */
    public <Q, A> A callRepeatable(PeerCall<Q, A> call, Q question, Duration maxWait) {
        return untilAnswered(call, question, maxWait, Duration.ZERO, true);
    }

    /** The master that last said that it leads, unless a call to it has failed since. */
    public Optional<NodeAddress> leader() {
        return search.leader();
    }

    /** As {@link #callRepeatable}, for a question that a healthy leader may hold for as long as {@code held}. */
    <Q, A> A poll(PeerCall<Q, A> call, Q question, Duration held, Duration maxWait) {
        return untilAnswered(call, question, maxWait, held, true);
    }

    /** Masters that have joined since this node was given its list. */
    void alsoTry(List<NodeAddress> masters) {
        search.alsoTry(masters);
    }

    private <Q, A> A untilAnswered(
            PeerCall<Q, A> call, Q question, Duration maxWait, Duration held, boolean repeatable) {
        long deadlineNanos = System.nanoTime() + maxWait.toNanos();
        boolean mayHaveArrived = false;
        try {
            for (Optional<NodeAddress> leader = search.await(deadlineNanos);
                    leader.isPresent();
                    leader = search.await(deadlineNanos)) {
                try {
                    return askWhileItLeads(leader.get(), call, question, held, deadlineNanos);
                } catch (ForebayException e) {
                    boolean lost = e.code() == ErrorCode.OUTCOME_UNKNOWN;
                    if (lost || e.code() == ErrorCode.NOT_OWNER) {
                        search.doubt(leader.get());
                    }
                    if (lost ? !repeatable : e.code() != ErrorCode.NOT_OWNER) {
                        throw e;
                    }
                    mayHaveArrived |= lost;
                }
            }
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        } catch (RejectedExecutionException closed) {
            throw new ForebayException(
                    mayHaveArrived ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                    "The server is shutting down",
                    closed);
        }
        throw new ForebayException(
                mayHaveArrived ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                "No leading master answered within %d ms. Most of the masters must be up and in reach: %s"
                        .formatted(maxWait.toMillis(), search.candidates()));
    }

    private <Q, A> A askWhileItLeads(
            NodeAddress node, PeerCall<Q, A> call, Q question, Duration held, long deadlineNanos)
            throws InterruptedException {
        Duration left = Duration.ofNanos(Math.max(1, deadlineNanos - System.nanoTime()));
        Future<A> answer = calls.submit(() -> askAt(node, call, question, left));
        try {
            for (long waitNanos = held.plus(LOOK_AROUND_EVERY).toNanos(); ; waitNanos = LOOK_AROUND_EVERY.toNanos()) {
                try {
                    return answer.get(Math.min(waitNanos, deadlineNanos - System.nanoTime()), TimeUnit.NANOSECONDS);
                } catch (TimeoutException silent) {
                    if (deadlineNanos - System.nanoTime() <= 0
                            || search.leader().filter(now -> !now.equals(node)).isPresent()) {
                        // An interrupt could close a file under a handler of this process.
                        answer.cancel(!node.equals(self));
                        throw new ForebayException(
                                ErrorCode.OUTCOME_UNKNOWN, "The master at " + node + " did not answer", silent);
                    }
                    search.lookAround();
                }
            }
        } catch (ExecutionException e) {
            throw ForebayException.from(requireNonNull(e.getCause()));
        }
    }

    private <Q, A> A askAt(NodeAddress node, PeerCall<Q, A> call, Q question, Duration maxWait) {
        Function<Object, Object> own = node.equals(self) ? ownHandlers.get(call.name()) : null;
        return own != null ? call.answer().cast(own.apply(question)) : peers.call(node, call, question, maxWait);
    }

    @Override
    public void close() {
        calls.shutdown();
    }
}
