package dev.forebay.cluster.decisions;

import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the leading master by asking all of them at once, so that a silent one holds nobody up. */
final class LeaderSearch {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderSearch.class);
    private static final Duration ASK_EVERY = Duration.ofMillis(100);
    private static final Duration LONGEST_ANSWER = Duration.ofSeconds(3);

    private final List<NodeAddress> listed;
    private final Executor threads;
    private final BiFunction<NodeAddress, Duration, DecisionCalls.Term> ask;

    // Guarded by this.
    private final Set<NodeAddress> beingAsked = new HashSet<>();
    private List<NodeAddress> joined = List.of();
    private @Nullable NodeAddress leader;
    private long term;
    private long nextRoundNanos = System.nanoTime();

    /** @param ask throws unless that node leads */
    LeaderSearch(
            List<NodeAddress> listed, Executor threads, BiFunction<NodeAddress, Duration, DecisionCalls.Term> ask) {
        this.listed = List.copyOf(listed);
        this.threads = threads;
        this.ask = ask;
    }

    synchronized Optional<NodeAddress> leader() {
        return Optional.ofNullable(leader);
    }

    synchronized List<NodeAddress> candidates() {
        return Stream.concat(listed.stream(), joined.stream()).distinct().toList();
    }

    synchronized void alsoTry(List<NodeAddress> masters) {
        joined = masters;
    }

    /** Empty once the deadline has passed. */
    synchronized Optional<NodeAddress> await(long deadlineNanos) throws InterruptedException {
        while (deadlineNanos - System.nanoTime() > 0) {
            if (leader != null) {
                return Optional.of(leader);
            }
            lookAround();
            TimeUnit.NANOSECONDS.timedWait(this, Math.min(deadlineNanos, nextRoundNanos) - System.nanoTime());
        }
        return Optional.empty();
    }

    /** A call to {@code node} has failed, so it has to say again that it leads. */
    synchronized void doubt(NodeAddress node) {
        if (node.equals(leader)) {
            leader = null;
        }
    }

    /** Does not wait for the answers. */
    synchronized void lookAround() {
        if (nextRoundNanos - System.nanoTime() > 0) {
            return;
        }
        nextRoundNanos = System.nanoTime() + ASK_EVERY.toNanos();
        for (NodeAddress node : candidates()) {
            if (!node.equals(leader) && beingAsked.add(node)) {
                threads.execute(() -> askWhetherItLeads(node));
            }
        }
    }

    private void askWhetherItLeads(NodeAddress node) {
        try {
            found(node, ask.apply(node, LONGEST_ANSWER).term());
        } catch (RuntimeException e) {
            LOG.trace("The master at {} does not lead", node, e);
        } finally {
            synchronized (this) {
                beingAsked.remove(node);
            }
        }
    }

    private synchronized void found(NodeAddress node, long itsTerm) {
        if (leader == null || itsTerm > term) {
            leader = node;
            term = itsTerm;
            notifyAll();
        }
    }
}
